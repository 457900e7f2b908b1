#include "automation/server/server.h"

#include <poll.h>
#include <sys/eventfd.h>

#include <algorithm>

#include "automation/server/chores.h"
#include "automation/server/cluster.h"
#include "automation/server/dispatcher.h"
#include "automation/server/messages.h"
#include "automation/server/site_lock.h"
#include "automation/server/timetable.h"
#include "samovar/engine.h"
#include "samovar/registry.h"

namespace samovar::automation {
namespace {

/// All that depends on one connection to the repository. After any failure it is dropped whole, which kills the jobs,
/// and the next one recovers exactly as after a crash.
struct Session {
  Session(const Settings& settings, const Files& files, Guardian& guardian, Chores& background)
      : repository(settings),
        cluster(repository, guardian),
        mover(repository, files),
        runner(repository, mover, guardian),
        receiver(repository, mover),
        dispatcher(repository, mover, runner),
        messages(repository, mover),
        chores(background) {}

  /// Tells the receiver and the dispatcher which jobs to look at again.
  void spread_changes() {
    while (cluster.take_news()) repository.refresh();
    for (const std::string& id : repository.take_affected()) {
      const Job& job = repository.catalog().at(id);
      receiver.reconsider(job);
      dispatcher.reconsider(job);
    }
  }

  void keep_time() {
    const Moment now = repository.now();
    // A new trigger counts from the moment that it is first seen.
    const std::tuple state(now.instant / millis_per_minute, cluster.is_primary(), repository.definition_revision());
    if (std::exchange(last_timetable, state) == state) return;
    keep_timetable(repository, receiver, cluster.is_primary());
    if (!repository.database().value("SELECT 1 FROM ETL_Message LIMIT 1").empty()) chores.send_messages();
    const std::pair day(now.day, cluster.is_primary());
    if (std::exchange(last_housekeeping, day) != day) chores.keep_house(cluster.is_primary());
  }

  void work(bool starts_jobs) {
    cluster.work();
    runner.work();
    spread_changes();
    if (starts_jobs) {
      receiver.work();
      messages.work();
      keep_time();
      spread_changes();
      dispatcher.work();
    }
    if (repository.take_new_messages()) chores.send_messages();
    if (runner.is_idle()) mover.forget_moves();
    // Last, since a NOTIFY that came in with the answer to a statement no longer shows on the socket.
    spread_changes();
  }

  std::int64_t millis_until_work(bool starts_jobs) const {
    const std::int64_t now = repository.now().instant;
    std::int64_t deadline = std::min(runner.deadline(), (now / millis_per_minute + 1) * millis_per_minute);
    if (starts_jobs) {
      deadline = std::min({deadline, receiver.deadline(), dispatcher.deadline(), messages.deadline()});
      if (std::get<2>(last_timetable) != repository.definition_revision()) deadline = 0;
    }
    return std::max<std::int64_t>(0, std::min(deadline - now, cluster.millis_until_heartbeat()));
  }

  Repository repository;
  Cluster cluster;
  Mover mover;
  Runner runner;
  Receiver receiver;
  Dispatcher dispatcher;
  MessageFolder messages;
  Chores& chores;
  std::tuple<std::int64_t, bool, std::int64_t> last_timetable{};
  std::pair<Day, bool> last_housekeeping{no_day, false};
};

int guardian_patience(const Settings& settings) {
  if (Database::kind_of(settings.repository) != Database::Kind::Postgresql) return -1;
  return static_cast<int>(heartbeats_until_stop * settings.heartbeat_millis);
}

void wait_for(const std::vector<int>& descriptors, std::int64_t millis) {
  std::vector<pollfd> watched;
  watched.reserve(descriptors.size());
  for (const int descriptor : descriptors) watched.push_back({descriptor, POLLIN, 0});
  poll(watched.data(), watched.size(), static_cast<int>(millis));
}

}

struct Server::State {
  State(Settings given, Reporter report)
      : settings(std::move(given)),
        reporter(std::move(report)),
        lock(settings),
        guardian(settings.job_count, lock.descriptor(), guardian_patience(settings)),
        resolver(settings.home, {}),
        files(resolver, engine.registry(), nullptr),
        chores(settings, engine.registry(), [this](const std::string& line) { log(line); }) {}

  void connect() {
    session = std::make_unique<Session>(settings, files, guardian, chores);
    log("Server " + settings.server + " is up");
  }

  void log(const std::string& text) const {
    const Moment now(settings.clock(), settings.zone);
    const std::string line = fmt::format("[{}] {}", now.text(), text);
    if (reporter) reporter(line);
    try {
      write_file(fmt::format("{}/etlmas_{}.log", settings.log, compact_date(now.day)), line + "\n", true);
    } catch (const Error& error) {
      if (reporter) reporter(error.what());
    }
  }

  const Settings settings;
  const Reporter reporter;
  SiteLock lock;
  Guardian guardian;
  Engine engine;
  PathResolver resolver;
  Files files;
  Chores chores;
  Descriptor stop_event{eventfd(0, EFD_CLOEXEC), "cannot start the server"};
  std::atomic<bool> is_stopping = false;
  std::unique_ptr<Session> session;
};

Server::Server(Settings settings, Reporter reporter)
    : state_(std::make_unique<State>(std::move(settings), std::move(reporter))) {
  state_->connect();
}

Server::~Server() = default;

void Server::stop() {
  state_->is_stopping = true;
  eventfd_write(state_->stop_event.get(), 1);
}

bool Server::turn(int patience_millis) {
  Session& session = *state_->session;
  std::vector<int> descriptors = session.runner.descriptors();
  descriptors.push_back(session.cluster.descriptor());
  if (!state_->is_stopping) {
    descriptors.insert(descriptors.end(),
                       {state_->stop_event.get(), session.receiver.descriptor(), session.messages.descriptor()});
  } else if (session.runner.is_idle()) {
    return false;
  }
  wait_for(descriptors, std::min<std::int64_t>(patience_millis, session.millis_until_work(!state_->is_stopping)));
  session.work(!state_->is_stopping);
  return !session.runner.is_idle() || session.millis_until_work(!state_->is_stopping) == 0;
}

void Server::run() {
  State& state = *state_;
  while (state.session || !state.is_stopping) {
    try {
      if (!state.session) state.connect();
      while (!state.is_stopping || !state.session->runner.is_idle()) turn(millis_per_minute);
      state.session->cluster.leave();
      break;
    } catch (const std::exception& error) {
      const bool was_up = std::exchange(state.session, nullptr) != nullptr;
      state.log(fmt::format("{}: {}", was_up ? "All jobs on this server are stopped" : "Still down", error.what()));
      wait_for({state.stop_event.get()}, state.settings.heartbeat_millis);
    }
  }
  state.log("Server " + state.settings.server + " has stopped");
}

}
