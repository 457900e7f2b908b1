#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "automation/dates.h"
#include "automation/definitions/tables.h"

/// The repository's jobs and requests as plain values in memory.
namespace samovar::automation {

enum class Status { Ready, Pending, Running, Done, Failed };
inline constexpr std::array<std::string_view, 5> status_names{"Ready", "Pending", "Running", "Done", "Failed"};

/// The enumerator with that name, or the first.
template <class Enum, std::size_t Count>
Enum named(const std::array<std::string_view, Count>& names, std::string_view name) {
  for (std::size_t i = 0; i < Count; ++i) {
    if (names[i] == name) return static_cast<Enum>(i);
  }
  return {};
}
inline std::string_view name_of(Status status) { return status_names[static_cast<std::size_t>(status)]; }

/// One wish that a job run for a date: a row of ETL_Job_Queue, from its arrival to the end of its run.
struct Request {
  /// Invoke skips the checks of frequency, calendar and related jobs. Replay, a rerun or back-fill, also skips those of
  /// the job's own status and date. Force skips all.
  enum class Kind { Invoke, Received, Stream, Replay, Force };
  /// Pending has been admitted. Abandoned is over, but its server has yet to put its files away.
  enum class State { Waiting, Pending, Running, Abandoned };
  /// A job's requests form these lines, each in order of date. Only the first of a line is ever looked at.
  enum class Lane { Running, Forced, Replay, Pending, Waiting, Abandoned };
  static constexpr std::array<std::string_view, 5> kind_names{"Invoke", "Received", "Stream", "Replay", "Force"};
  static constexpr std::array<std::string_view, 4> state_names{"Waiting", "Pending", "Running", "Abandoned"};
  using Key = std::tuple<Lane, Day, std::int64_t>;

  Lane lane() const;
  Key key() const { return {lane(), date, id}; }

  Kind kind = Kind::Invoke;
  Day date = no_day;
  /// The only server that may take it, since its files are there; if empty, the job's.
  std::string server{};
  /// Whether success starts streams and group heads.
  bool streams = true;
  /// Shared by the requests of one rerun or back-fill.
  std::int64_t batch = 0;
  State state = State::Waiting;
  std::int64_t id = 0;
  std::int64_t attempt = 0;
  std::int64_t not_before = 0;
  /// The control file's name in queue and process, and its text.
  std::string control_file{};
  std::string control{};
  /// Where it is now, and each data file that it lists.
  std::string control_path{};
  std::vector<std::string> files{};
  /// What a run for a past date puts back.
  Status prior_status = Status::Ready;
  std::string run_server{};
  std::int64_t session = 0;
};

struct Source {
  std::string name, file_head;
  bool filters_repeats = false;
  bool alerts = false;
  int deadline_minute = 0;
  int offset_days = 0;
  /// The latest business date that has arrived or been reported missing.
  Day last_checked = no_day;
};

struct Link {
  std::string job;
  bool enabled = true;
};

struct Related {
  std::string job;
  bool strictly_before = false;
};

struct Window {
  bool allows = true;
  int begin_hour = 0, end_hour = 0;
};

struct Group {
  std::string name;
  bool turns_children_on = false;
  bool needs_same_date = false;
};

struct Membership {
  bool enabled = true;
  bool turn_on = false;
  bool checked = false;
  Day date = no_day;
};

struct Trigger {
  int minute = 0;
  int offset_days = 0;
  /// The last day that has been examined.
  Day last_day = no_day;
  std::string weekdays{}, month_days{};
  bool at_month_end = false;
  std::set<Day> dates{};
};

struct Job {
  bool is_virtual() const { return type == 'V'; }
  /// For the control files of requests that came from no source.
  const std::string& file_head() const { return sources.empty() ? name : sources[0].file_head; }
  /// The first request of a lane, or null.
  const Request* first(Request::Lane lane) const;
  /// A request for that date that has not started, or null.
  const Request* queued_for(Day date) const;

  std::string id, system, name, server;
  char type = 'D';
  std::vector<int> frequency;
  bool enabled = true, turns_off = false, checks_calendar = false, checks_last_status = true, is_timed = false;
  std::int64_t priority = 0, retries = 0, retry_millis = 0, timeout_millis = 0;
  std::vector<Source> sources;
  std::vector<Link> dependencies, streams;
  std::vector<Related> related;
  std::optional<Window> window;
  std::vector<Group> heads;
  /// By group.
  std::map<std::string, Membership> memberships;
  /// Each date, and whether it is ticked.
  std::map<Day, bool> calendar;
  std::optional<Trigger> trigger;

  Status status = Status::Ready;
  Day last_date = no_day;
  std::string started, ended, running_script;
  std::int64_t session = 0, file_count = 0, expected_records = 0;
  std::map<Request::Key, Request> requests;
};

struct Catalog {
  /// How a job is tied to others.
  struct Links {
    /// By enabled dependencies, streams and groups.
    std::set<std::string> before, after;
    /// Those that must not run at the same time.
    std::set<std::string> neighbours;
    /// Those whose requests a change of this job can free.
    std::set<std::string> watchers;
  };
  struct GroupJobs {
    std::string head;
    std::vector<std::string> members;
  };

  /// Adds or replaces the jobs of checked definitions, without their requests.
  void load(const Definitions& definitions);
  /// Fills in the indexes below.
  void link();
  /// Throws an Invalid error if there is no such job.
  Job& at(const std::string& id);
  /// The job and all that come after it.
  std::set<std::string> with_followers(const std::string& id) const;

  std::map<std::string, Job> jobs;
  std::map<std::string, Links> links;
  std::map<std::string, GroupJobs> groups;
  std::map<std::string, std::string> job_of_source;
};

/// Empty if the text is not a list of frequency codes.
std::optional<std::vector<int>> parse_frequency(std::string_view text);
std::string upper_ascii(std::string_view text);

}
