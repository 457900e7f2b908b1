#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "automation/database.h"
#include "automation/settings.h"

namespace samovar::automation {

class Repository;

/// Who asks for a change, for the audit trail.
struct Actor {
  std::string name;
};

/// Whether a rerun or back-fill goes on through the jobs that follow.
enum class Downstream { No, Yes };

/// Narrows a list. An empty member matches everything. Both dates are business dates, and inclusive.
struct Filter {
  std::string job{};
  std::string from{};
  std::string to{};
  std::int64_t limit = 1000;
};

/// Which file a script of a run left.
enum class Output { Log, Report };

struct OutputPiece {
  std::string bytes;
  /// Where to go on reading.
  std::int64_t next_offset = 0;
  /// The script has ended and this is the last piece.
  bool is_last = false;
};

/// Everything that an operator can see and do, for the commands and the console alike. It talks only to the repository,
/// so it works whether or not a server runs; a change wakes the servers.
///
/// A job's id is "SYS.JOB" and a date "2027-01-31" or "20270131". A bad argument or a change that is refused throws an
/// Invalid error whose text is meant for the user; an Io error means the repository. One thread at a time.
class Operations {
 public:
  explicit Operations(Settings settings);
  ~Operations();

  const Settings& settings() const { return settings_; }
  /// The connection, for tables that are not the scheduler's own: ETL_Login and ETL_Token.
  Database& database();
  /// The present time as the repository writes it.
  std::string now() const;

  // Definitions, as YAML text.

  /// The problems of a text, one sentence each; none if `apply` would accept it. Needs no repository.
  static std::vector<std::string> validate(const std::string& text);
  /// Replaces all definitions, and keeps the state of the jobs that stay. Returns a line for each row added, changed or
  /// removed. With `base_revision`, it refuses if the definitions have been changed since that revision.
  std::vector<std::string> apply(const Actor& actor, const std::string& text,
                                 std::optional<std::int64_t> base_revision = {});
  /// What `apply` would return, without changing anything.
  std::vector<std::string> preview(const std::string& text);
  std::string export_definitions();
  std::int64_t definition_revision();
  /// Copies definitions, state and received files from the repository at AUTO_DSN into this one, which must have no
  /// jobs. Returns a line for each table.
  std::vector<std::string> import_repository(const Actor& actor);

  // Views. Each comment lists the columns.

  /// Job, Description, JobType, ETL_Server, Enable, Last_JobStatus, Last_TXDate, Last_StartTime, Last_EndTime,
  /// RunningScript, Queued
  Table jobs();
  /// Upstream, Downstream, Kind (dependency, stream, group or related), Enable
  Table links();
  /// Job, TXDate, JobStatus, JobSessionID, StartTime, EndTime: a row for each job and date that has a run or a request.
  /// JobStatus is Waiting, Pending, Running, Done or Failed, after the request if there is one, else the latest run.
  Table status(const Filter& filter);
  /// Job, JobSessionID, TXDate, JobStatus, StartTime, EndTime, FileCnt, ExpectedRecord, ETL_Server, Description (why it
  /// failed). Newest first.
  Table runs(const Filter& filter);
  /// ScriptFile, TXDate, StartTime, EndTime, ReturnCode, Seconds, LogFile, ReportFile, InputRecord, InsertedRecord,
  /// UpdatedRecord, DeletedRecord, DuplicateRecord, OutputRecord, ETRecord, UVRecord, for one run.
  Table steps(const std::string& job, std::int64_t session);
  /// Up to 256 KiB of a script's log, which may still be growing, or of the HTML report of a .ktr or .kjb. Only the
  /// server that ran the job has the file.
  OutputPiece read_output(const std::string& job, std::int64_t session, const std::string& script, Output output,
                          std::int64_t offset);
  /// Why the job is not running, or what it is running, in a few sentences.
  std::vector<std::string> why(const std::string& id);
  /// Job, ReceivedFile, TXDate, FileSize, ExpectedRecord, ReceivedTime, Status, Location. Newest first.
  Table received_files(const Filter& filter);
  /// EventID, LogTime, Severity (H, M, L), EventStatus (O open, A acknowledged, C closed), Job, ETL_Server,
  /// Description, UserName, CloseTime. Newest first; `status` is one of those letters, or empty for all.
  Table events(const std::string& status, std::int64_t limit);
  /// ETL_Server, IPAddress, State (Up, Stopped, Down, or empty if never started), IsPrimary, StartTime, Heartbeat,
  /// Running
  Table servers();
  /// AuditID, LogTime, UserName, Action, Description. Newest first.
  Table audit_trail(std::int64_t limit);

  // Changes. Each is written to the audit trail.

  /// Queues the job without data files. It waits for its status, dependencies and time window.
  void run(const Actor& actor, const std::string& id, const std::string& date);
  /// Starts the job unchecked. If a request for that date is queued, that one starts, with its data files.
  void force(const Actor& actor, const std::string& id, const std::string& date);
  /// Runs a date again with the data files that it had; an empty date is the job's last. Returns the requests made.
  std::int64_t rerun(const Actor& actor, const std::string& id, const std::string& date, Downstream downstream);
  /// Runs each date of the range on which the job is due, oldest first. Returns the requests made.
  std::int64_t backfill(const Actor& actor, const std::string& id, const std::string& from, const std::string& to,
                        Downstream downstream);
  /// Drops the job's queued requests for a date, or all if it is empty, and returns how many. Their data files go to
  /// fail/error.
  std::int64_t cancel(const Actor& actor, const std::string& id, const std::string& date);
  /// Sets Last_JobStatus to Ready or Done, and Last_TXDate unless `date` is empty.
  void reset(const Actor& actor, const std::string& id, const std::string& status, const std::string& date);
  void set_enabled(const Actor& actor, const std::string& id, bool enabled);
  void acknowledge_event(const Actor& actor, std::int64_t event);
  void close_event(const Actor& actor, std::int64_t event);
  /// For a change made through `database`.
  void audit(const Actor& actor, const std::string& action, const std::string& description);

 private:
  Settings settings_;
  std::unique_ptr<Repository> repository_;
};

}
