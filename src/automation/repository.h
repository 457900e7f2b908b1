#pragma once

#include <memory>
#include <set>
#include <string>
#include <utility>

#include "automation/catalog.h"
#include "automation/database.h"
#include "automation/rules.h"
#include "automation/settings.h"

namespace samovar::automation {

/// What a notification rule listens for.
enum class Timing : char { Done = 'D', Failed = 'F', Missing = 'M', Rejected = 'R' };

struct Notice {
  Timing timing;
  Day date;
  std::string subject;
  std::string content{};
  std::string log_file{};
};

/// The repository with a copy of its jobs and requests in memory. Changes take turns under one lock in the database,
/// and each stamps the jobs that it touches with the next revision, so catching up reads only those jobs.
class Repository {
 public:
  /// The settings outlive it.
  explicit Repository(const Settings& settings);

  const Settings& settings() const { return settings_; }
  Database& database() { return *database_; }
  /// `refresh` and the start of a Change invalidate references into it.
  Catalog& catalog() { return catalog_; }
  Moment now() const { return {settings_.clock(), settings_.zone}; }
  /// With SQLite, the file that is rewritten after each change by another process, for the server to watch.
  std::string wake_file() const { return settings_.repository + ".wake"; }

  /// Of the definitions in the catalog.
  std::int64_t definition_revision() const { return definition_revision_; }

  /// Catches up with the changes of others.
  void refresh();
  /// The jobs whose requests may have been affected, by anyone, since the last call.
  std::set<std::string> take_affected();

  /// Holds the lock, with the catalog up to date. Without `commit` nothing has happened.
  class Change {
   public:
    explicit Change(Repository& repository);
    ~Change();
    void commit();

   private:
    Repository& repository_;
    std::optional<Transaction> transaction_;
  };

  // Inside a Change. Each writes to the database and the catalog alike.

  /// Writes the job's own state and whether it is enabled.
  void save(const Job& job);
  /// Runs an UPDATE or DELETE on one of the job's other tables, to which it adds the job as a condition.
  void update(const Job& job, const std::string& sql, Arguments arguments);
  /// Adds the request, or replaces the one that had the key `old`.
  void put(Job& job, Request request, std::optional<Request::Key> old = {});
  void remove(Job& job, Request::Key key);
  /// Makes everyone read the definitions again.
  void definitions_changed();

  // These need no Change, but join one.

  /// `job` may be null.
  void event(Severity severity, const Job* job, const std::string& text);
  /// Queues a message for each recipient of the job's rules.
  void notify(const Job& job, const Notice& notice);
  /// Whether a message has been queued since the last call.
  bool take_new_messages() { return std::exchange(has_new_messages_, false); }

 private:
  void catch_up(const char* lock);
  void read_requests(std::int64_t after_revision);
  void touch(const Job& job);

  const Settings& settings_;
  std::unique_ptr<Database> database_;
  Catalog catalog_;
  std::int64_t revision_ = 0;
  /// 0 while the catalog cannot be trusted.
  std::int64_t definition_revision_ = 0;
  std::set<std::string> changed_;
  /// In the present Change: the jobs that it has stamped.
  std::set<std::string> touched_;
  bool has_new_definitions_ = false;
  bool has_new_messages_ = false;
};

/// The paths in a Files column.
std::vector<std::string> split_paths(std::string_view text);

}
