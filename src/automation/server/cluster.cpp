#include "automation/server/cluster.h"

#include <sys/inotify.h>

#include <chrono>

#include "automation/life_cycle.h"
#include "automation/server/mover.h"

namespace samovar::automation {
namespace {

std::int64_t steady_millis() {
  using namespace std::chrono;
  return duration_cast<milliseconds>(steady_clock::now().time_since_epoch()).count();
}

/// Heartbeats go by the database's clock, so the servers' clocks need not agree.
std::int64_t shared_time(Database& database) {
  if (!database.is_postgresql()) return current_millis();
  return to_number(database.value("SELECT CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000 AS BIGINT)"));
}

}

Cluster::Cluster(Repository& repository, Guardian& guardian)
    : repository_(repository), database_(repository.database()), settings_(repository.settings()), guardian_(guardian) {
  if (database_.is_postgresql()) {
    // A server that freezes while it holds the lock must not hold up the others, and one that vanishes must not keep
    // its name.
    database_.execute(fmt::format("SET idle_in_transaction_session_timeout = {}", 2 * settings_.heartbeat_millis));
    database_.execute(fmt::format("SET idle_session_timeout = {}", heartbeats_until_down * settings_.heartbeat_millis));
    if (database_.value("SELECT pg_try_advisory_lock(hashtext('etlauto'), hashtext(?))", {settings_.server}) != "t") {
      fail(ErrorKind::Io, "A server named {} is already connected; set AUTO_SERVER", settings_.server);
    }
    database_.execute("LISTEN etlauto");
  } else {
    const std::string file = repository.wake_file();
    write_file(file, "");
    wake_events_ = Descriptor(inotify_init1(IN_NONBLOCK | IN_CLOEXEC), "cannot watch " + file);
    if (inotify_add_watch(wake_events_.get(), file.c_str(), IN_CLOSE_WRITE) < 0)
      fail_with_errno("cannot watch " + file);
  }
  Repository::Change change(repository);
  if (!database_.is_postgresql()) {
    for (const auto& [other] : database_.select<1>(
             "SELECT ETL_Server FROM ETL_Server WHERE State = 'Up' AND ETL_Server <> ?", {settings_.server})) {
      mark_down(other);
    }
  }
  database_.execute("DELETE FROM ETL_Server WHERE ETL_Server = ?", {settings_.server});
  database_.execute(
      "INSERT INTO ETL_Server (ETL_Server, IPAddress, Heartbeat, State, PrefersPrimary, StartTime)"
      " VALUES (?, ?, ?, 'Up', ?, ?)",
      {settings_.server, settings_.server_ip, shared_time(database_), settings_.prefers_primary ? "1" : "0",
       repository.now().text()});
  elect();
  change.commit();
}

int Cluster::descriptor() const { return database_.is_postgresql() ? database_.socket() : wake_events_.get(); }

bool Cluster::take_news() {
  if (database_.is_postgresql()) return database_.take_notifications();
  char events[1024];
  return read(wake_events_.get(), events, sizeof events) > 0;
}

std::int64_t Cluster::millis_until_heartbeat() const {
  return database_.is_postgresql() ? next_heartbeat_ - steady_millis() : never;
}

void Cluster::work() {
  if (millis_until_heartbeat() > 0) return;
  next_heartbeat_ = steady_millis() + settings_.heartbeat_millis;
  Repository::Change change(repository_);
  const std::int64_t now = shared_time(database_);
  if (database_.execute("UPDATE ETL_Server SET Heartbeat = ? WHERE ETL_Server = ? AND State = 'Up'",
                        {now, settings_.server}) == 0) {
    fail(ErrorKind::Failure, "Another server has declared this one down");
  }
  for (const auto& [silent] :
       database_.select<1>("SELECT ETL_Server FROM ETL_Server WHERE State = 'Up' AND Heartbeat < ?",
                           {now - heartbeats_until_down * settings_.heartbeat_millis})) {
    mark_down(silent);
  }
  elect();
  change.commit();
  guardian_.reassure();
}

void Cluster::mark_down(const std::string& server) {
  database_.execute("UPDATE ETL_Server SET State = 'Down', IsPrimary = 0 WHERE ETL_Server = ?", {server});
  repository_.event(Severity::High, nullptr, "Server " + server + " is silent");
  for (auto& [id, job] : repository_.catalog().jobs) {
    const Request* running = job.first(Request::Lane::Running);
    if (running != nullptr && running->run_server == server) {
      end_run(repository_, job, {"its server " + server + " went silent"});
    }
  }
}

void Cluster::elect() {
  const std::string primary = database_.value(
      "SELECT ETL_Server FROM ETL_Server WHERE State = 'Up' ORDER BY PrefersPrimary DESC, IsPrimary DESC, ETL_Server"
      " LIMIT 1");
  database_.execute("UPDATE ETL_Server SET IsPrimary = 1 - IsPrimary WHERE (IsPrimary = 1) <> (ETL_Server = ?)",
                    {primary});
  is_primary_ = primary == settings_.server;
}

void Cluster::leave() {
  Repository::Change change(repository_);
  database_.execute("UPDATE ETL_Server SET State = 'Stopped' WHERE ETL_Server = ?", {settings_.server});
  elect();
  change.commit();
}

}
