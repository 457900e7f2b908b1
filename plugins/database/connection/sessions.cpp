#include "connection/sessions.h"

#include <soci/error.h>

#include <algorithm>
#include <future>
#include <thread>

#include "connection/sql_text.h"
#include "samovar/sdk/context.h"
#include "samovar/sdk/run_hooks.h"
#include "samovar/sdk/strings.h"

namespace samovar::database {
namespace {

/// A session is kept only once its definition has been opened so often, as in a loop. A job that connects now and then
/// holds no idle session that could stand in the way of other programs.
constexpr std::size_t uses_before_keeping = 3;
constexpr std::size_t most_idle = 16;

[[noreturn]] void fail_to_open(const Definition& definition, std::string cause) {
  const std::string& password = definition.password;
  // A driver may quote its connection string. A password that is also the user's name cannot be told from it.
  const bool hides = !password.empty() && password != definition.user;
  for (std::size_t at = 0; hides && (at = cause.find(password, at)) != std::string::npos; at += 3) {
    cause.replace(at, password.size(), "***");
  }
  std::replace(cause.begin(), cause.end(), '\n', ' ');
  fail(ErrorKind::Io, "cannot open the connection {}: {}", quote(definition.name), strip(cause));
}

std::unique_ptr<Session> connect(const std::shared_ptr<const Definition>& definition) {
  try {
    switch (definition->dialect.driver) {
      case Driver::PostgreSql: return connect_postgresql(definition);
      case Driver::MySql: return connect_mysql(definition);
      case Driver::Sqlite: return connect_sqlite(definition);
      default: return connect_odbc(definition);
    }
  } catch (const soci::soci_error& error) {
    fail_to_open(*definition, error.get_error_message());
  } catch (const Error& error) {
    fail_to_open(*definition, error.cause());
  }
}

/// The client libraries cannot break off connecting, so a stop leaves that to end on a thread that shares nothing.
std::unique_ptr<Session> connect_unless_stopped(const Context& context,
                                                const std::shared_ptr<const Definition>& definition) {
  if (definition->dialect.driver == Driver::Sqlite) return connect(definition);
  std::packaged_task<std::unique_ptr<Session>()> task([definition] { return connect(definition); });
  auto session = task.get_future();
  std::thread thread(std::move(task));
  try {
    while (session.wait_for(std::chrono::milliseconds(400)) != std::future_status::ready) context.check_stop();
  } catch (const Interrupted&) {
    thread.detach();
    throw;
  }
  thread.join();
  return session.get();
}

void set_up(Session& session) {
  const auto refusal = refusal_of([&] {
    session.configure();
    for (const std::string& sql :
         split_script(session.definition().connect_sql, session.family(), DollarQuotes::Protect)) {
      session.execute(sql);
    }
  });
  if (refusal) fail(ErrorKind::Io, "cannot set up the connection {}: {}", quote(session.definition().name), *refusal);
}

class Pool {
 public:
  std::unique_ptr<Session> take(const std::string& identity) {
    const std::lock_guard lock(mutex_);
    if (uses_.size() > 1000) uses_.clear();
    ++uses_[identity];
    const auto found = std::find_if(idle_.begin(), idle_.end(),
                                    [&](const auto& session) { return session->definition().identity() == identity; });
    if (found == idle_.end()) return {};
    std::unique_ptr<Session> session = std::move(*found);
    idle_.erase(found);
    return session;
  }

  bool wants(const std::string& identity) {
    const std::lock_guard lock(mutex_);
    return uses_[identity] >= uses_before_keeping;
  }

  void keep(std::unique_ptr<Session> session) {
    const std::lock_guard lock(mutex_);
    if (idle_.size() == most_idle) idle_.erase(idle_.begin());
    idle_.push_back(std::move(session));
  }

  void clear() {
    const std::lock_guard lock(mutex_);
    idle_.clear();
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::size_t> uses_;
  std::vector<std::unique_ptr<Session>> idle_;
};

std::shared_ptr<Pool> pool_of(Execution& execution) { return execution.root().shared<Pool>("database pool"); }

/// A failure means that the session is gone, and its transaction with it.
bool succeeds(const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const Error&) {
    return false;
  }
}

void release(std::unique_ptr<Session> session, const std::shared_ptr<Pool>& pool) {
  succeeds([&] {
    session->rollback();
    if (!pool || !pool->wants(session->definition().identity())) return;
    session->set_autocommit(true);
    if (session->reset()) pool->keep(std::move(session));
  });
}

/// The sessions of a transformation that is one transaction.
class Transaction {
 public:
  std::shared_ptr<Session> session(Context& context, Execution& owner,
                                   const std::shared_ptr<const Definition>& definition) {
    const std::lock_guard lock(mutex_);
    for (const auto& session : sessions_) {
      if (session->definition().identity() == definition->identity()) return session;
    }
    std::shared_ptr<Session> session = lease_session(context, definition);
    session->set_autocommit(false);
    if (sessions_.empty()) at_end(owner, [this](bool success) { end(success); });
    return sessions_.emplace_back(std::move(session));
  }

 private:
  void end(bool success) {
    const std::vector<std::shared_ptr<Session>> sessions = std::move(sessions_);
    std::vector<std::string> committed;
    try {
      for (const auto& session : sessions) {
        if (!success) break;
        session->commit();
        committed.push_back(quote(session->definition().name));
      }
    } catch (const Error& error) {
      fail(ErrorKind::Io, "cannot commit the connection {}: {}; committed before it: {}",
           quote(sessions[committed.size()]->definition().name), error.cause(),
           committed.empty() ? "none" : join(committed, ", "));
    }
    for (const auto& session : sessions) {
      if (!success) succeeds([&] { session->rollback(); });
    }
  }

  std::mutex mutex_;
  std::vector<std::shared_ptr<Session>> sessions_;
};

bool is_one_transaction(const Execution* execution) {
  return execution != nullptr && !execution->flow().is_job &&
         execution->flow().document.root().flag("info/unique_connections");
}

}

std::shared_ptr<Session> lease_session(Context& context, const std::shared_ptr<const Definition>& definition) {
  Execution& execution = context.execution();
  const std::shared_ptr<Pool> pool = pool_of(execution);
  std::unique_ptr<Session> session = pool->take(definition->identity());
  if (!session || !succeeds([&] { set_up(*session); })) {
    session = connect_unless_stopped(context, definition);
    set_up(*session);
  }
  const bool reuses = (execution.parent() != nullptr || execution.flow().is_job) &&
                      execution.variables().get("SAMOVAR_DB_REUSE") != "N";
  return {session.release(), [weak = std::weak_ptr<Pool>(reuses ? pool : nullptr)](Session* done) {
            release(std::unique_ptr<Session>(done), weak.lock());
          }};
}

std::shared_ptr<Session> shared_session(Context& context, const std::shared_ptr<const Definition>& definition) {
  Execution* owner = &context.execution();
  if (!is_one_transaction(owner)) return {};
  while (is_one_transaction(owner->parent())) owner = owner->parent();
  return owner->shared<Transaction>("database transaction")->session(context, *owner, definition);
}

void close_idle_sessions(Execution& execution) { pool_of(execution)->clear(); }

}
