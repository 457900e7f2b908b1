#include "automation/life_cycle.h"

#include <algorithm>

#include "automation/control_file.h"
#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar::automation {
namespace {

using Kind = Request::Kind;
using Lane = Request::Lane;
using State = Request::State;

void tick_calendar(Repository& repository, Job& job, Day date) {
  const auto entry = job.calendar.find(date);
  if (entry == job.calendar.end() || std::exchange(entry->second, true)) return;
  const CivilDate civil = civil_date(date);
  repository.update(
      job, "UPDATE DataCalendar SET CheckFlag = 'Y' WHERE CalendarYear = ? AND CalendarMonth = ? AND CalendarDay = ?",
      {civil.year, civil.month, civil.day});
}

void set_membership(Repository& repository, Job& job, const std::string& group, bool checked, Day date) {
  Membership& membership = job.memberships.at(group);
  membership.checked = checked;
  membership.date = date;
  repository.update(job, "UPDATE ETL_Job_GroupChild SET CheckFlag = ?, TxDate = ? WHERE GroupName = ?",
                    {checked ? "Y" : "N", iso_date(date), group});
}

/// A rerun passes on only to jobs that have yet to reach its date. Those that had were queued with it, if at all.
bool passes_on(const Request& request, const Job& next) {
  return request.streams && (request.kind != Kind::Replay || next.last_date < request.date);
}

/// The groups whose flags this run counts for.
std::vector<std::string> counting_groups(Catalog& catalog, const Job& job, const Request& request) {
  std::vector<std::string> groups;
  for (const auto& [group, membership] : job.memberships) {
    const Job& head = catalog.at(catalog.groups.at(group).head);
    if (request.date >= job.last_date && passes_on(request, head)) groups.push_back(group);
  }
  return groups;
}

void trigger(Repository& repository, const Job& from, Job& next, Day date) {
  // The original sends a local stream through the receive folder, with its checks, and a remote one past them.
  const bool is_local = next.server.empty() || from.server.empty() || next.server == from.server;
  const Kind kind = next.is_virtual() ? Kind::Force : is_local ? Kind::Stream : Kind::Invoke;
  enqueue(repository, next, {.kind = kind, .date = date});
}

void clear_group(Repository& repository, const Group& group, const Request& request) {
  for (const std::string& id : repository.catalog().groups.at(group.name).members) {
    Job& member = repository.catalog().at(id);
    const Day date = member.memberships.at(group.name).date;
    if (request.kind == Kind::Replay && date > request.date) continue;
    set_membership(repository, member, group.name, false, date);
    const bool is_held = std::any_of(member.memberships.begin(), member.memberships.end(), [](const auto& other) {
      return other.second.enabled && other.second.turn_on && other.second.checked;
    });
    if (!group.turns_children_on || is_held) continue;
    member.enabled = true;
    repository.save(member);
  }
}

void follow_success(Repository& repository, Job& job, const Request& request) {
  Catalog& catalog = repository.catalog();
  for (const Link& stream : job.streams) {
    Job& next = catalog.at(stream.job);
    if (stream.enabled && passes_on(request, next)) trigger(repository, job, next, request.date);
  }
  for (const std::string& group : counting_groups(catalog, job, request)) {
    set_membership(repository, job, group, true, request.date);
    if (job.memberships.at(group).enabled && is_group_complete(catalog, group, request.date)) {
      trigger(repository, job, catalog.at(catalog.groups.at(group).head), request.date);
    }
  }
  if (request.date < job.last_date) return;
  for (const Group& group : job.heads) clear_group(repository, group, request);
  if (job.turns_off && request.streams) job.enabled = false;
}

/// The rest of a rerun or back-fill would build on what has just failed.
void withdraw_followers(Repository& repository, const Job& failed, const Request& request) {
  int count = 0;
  for (const std::string& id : repository.catalog().with_followers(failed.id)) {
    Job& job = repository.catalog().at(id);
    std::vector<Request> rest;
    for (const auto& [key, other] : job.requests) {
      if (other.lane() == Lane::Replay && other.batch == request.batch && other.date >= request.date) {
        rest.push_back(other);
      }
    }
    for (const Request& other : rest) withdraw(repository, job, other);
    count += static_cast<int>(rest.size());
  }
  if (count == 0) return;
  repository.event(Severity::Medium, &failed,
                   fmt::format("{} later runs of the same rerun or back-fill are cancelled", count));
}

/// The job's own status tells of its latest date, so a run for an earlier one leaves it as it was.
void close_session(Repository& repository, Job& job, const Request& request, const Outcome& outcome, Status status) {
  const bool was_withdrawn = request.prior_status == Status::Pending && job.queued_for(job.last_date) == nullptr;
  job.status = request.date >= job.last_date ? status : was_withdrawn ? Status::Ready : request.prior_status;
  job.ended = repository.now().text();
  job.running_script.clear();
  job.session = request.session + 1;
  repository.update(job, "UPDATE ETL_Job_Status SET EndTime = ?, JobStatus = ?, Description = ? WHERE JobSessionID = ?",
                    {job.ended, outcome.failure.empty() ? "Done" : "Failed", outcome.failure, request.session});
  repository.update(job, "UPDATE ETL_Job_Log SET EndTime = ?, ReturnCode = -1 WHERE EndTime = '' AND JobSessionID = ?",
                    {job.ended, request.session});
}

void mark_files(Repository& repository, const Job& job, const Request& request, std::string_view status) {
  for (const DataFile& file : parse_control(request.control).files) {
    repository.update(job, "UPDATE ETL_Received_File SET Status = ? WHERE ReceivedFile = ?", {status, file.name});
  }
}

void record_locations(Repository& repository, const Job& job, const Request& request) {
  const std::vector<std::string>& paths = request.files;
  if (paths.empty()) return;
  const std::vector<DataFile> files = parse_control(request.control).files;
  for (std::size_t i = 0; i < files.size(); ++i) {
    repository.update(job, "UPDATE ETL_Received_File SET Location = ? WHERE ReceivedFile = ?",
                      {paths.at(i), files[i].name});
  }
  repository.update(job, "UPDATE ETL_Job_Status SET Files = ? WHERE JobSessionID = ?",
                    {join(paths, "\n"), request.session});
}

}

bool enqueue(Repository& repository, Job& job, const Request& request) {
  const Request* queued = job.queued_for(request.date);
  if (queued == nullptr) {
    repository.put(job, request);
  } else if (request.streams && !queued->streams) {
    Request both = *queued;
    both.streams = true;
    repository.put(job, both, queued->key());
  }
  return queued == nullptr;
}

void admit(Repository& repository, Job& job, Request request) {
  job.status = Status::Pending;
  job.last_date = request.date;
  repository.save(job);
  tick_calendar(repository, job, request.date);
  const auto old = request.id == 0 ? std::nullopt : std::optional(request.key());
  request.state = State::Pending;
  repository.put(job, std::move(request), old);
}

Request begin_run(Repository& repository, Job& job, Request request, Request::Key old) {
  const std::int64_t expected_records = parse_control(request.control).expected_records();
  const auto file_count = static_cast<std::int64_t>(request.files.size());
  request.state = State::Running;
  request.prior_status = job.status;
  request.run_server = repository.settings().server;
  request.session = job.session;
  repository.put(job, request, old);

  job.status = Status::Running;
  job.started = repository.now().text();
  job.ended.clear();
  if (request.date >= job.last_date) {
    job.last_date = request.date;
    job.file_count = file_count;
    job.expected_records = expected_records;
  }
  repository.save(job);
  tick_calendar(repository, job, request.date);
  for (const std::string& group : counting_groups(repository.catalog(), job, request)) {
    set_membership(repository, job, group, false, request.date);
  }
  repository.database().execute(
      "INSERT INTO ETL_Job_Status (ETL_System, ETL_Job, JobSessionID, TXDate, StartTime, JobStatus, FileCnt,"
      " ExpectedRecord, ETL_Server, ControlFile, Control) VALUES (?, ?, ?, ?, ?, 'Running', ?, ?, ?, ?, ?)",
      {job.system, job.name, request.session, iso_date(request.date), job.started, file_count, expected_records,
       request.run_server, request.control_file, request.control});
  record_locations(repository, job, request);
  return request;
}

void end_run(Repository& repository, Job& job, const Outcome& outcome) {
  Request request = *job.first(Lane::Running);
  const Request::Key old = request.key();
  const bool is_done = outcome.failure.empty();
  const Status status = is_done ? Status::Done : Status::Failed;
  close_session(repository, job, request, outcome, status);
  mark_files(repository, job, request, name_of(status));
  request.state = State::Abandoned;
  repository.put(job, request, old);

  const std::string subject =
      fmt::format("{} {} for {}", job.id, is_done ? "is done" : "failed", iso_date(request.date));
  if (is_done) follow_success(repository, job, request);
  if (!is_done) repository.event(Severity::High, &job, subject + ": " + outcome.failure);
  if (!is_done && request.kind == Kind::Replay) withdraw_followers(repository, job, request);
  repository.save(job);
  repository.notify(
      job, {is_done ? Timing::Done : Timing::Failed, request.date, subject, outcome.failure, outcome.log_file});
}

void retry_run(Repository& repository, Job& job, const Outcome& outcome, Request request) {
  const Request::Key old = request.key();
  close_session(repository, job, request, outcome, Status::Pending);
  repository.save(job);
  record_locations(repository, job, request);
  request.state = State::Pending;
  request.not_before = repository.now().instant + job.retry_millis;
  request.server = request.run_server;
  ++request.attempt;
  repository.put(job, request, old);
  repository.event(Severity::Medium, &job,
                   fmt::format("{} failed for {}: {}; retry {} of {} follows", job.id, iso_date(request.date),
                               outcome.failure, request.attempt, job.retries));
}

void withdraw(Repository& repository, Job& job, Request request) {
  const Request::Key old = request.key();
  if (request.state == State::Pending && job.status == Status::Pending && request.date == job.last_date) {
    job.status = Status::Ready;
    repository.save(job);
  }
  if (request.control_file.empty()) return repository.remove(job, old);
  mark_files(repository, job, request, name_of(Status::Failed));
  request.state = State::Abandoned;
  request.run_server = request.server;
  repository.put(job, std::move(request), old);
}

void file_away(Repository& repository, Job& job, const Request& request) {
  record_locations(repository, job, request);
  repository.remove(job, request.key());
}

Request last_delivery(Repository& repository, const Job& job, Day date) {
  const auto rows = repository.database().select<4>(
      "SELECT ETL_Server, ControlFile, Control, Files FROM ETL_Job_Status"
      " WHERE TXDate = ? AND ETL_System = ? AND ETL_Job = ? AND FileCnt > 0 ORDER BY JobSessionID DESC LIMIT 1",
      {iso_date(date), job.system, job.name});
  if (rows.empty()) return {};
  const auto& [server, control_file, control, files] = rows[0];
  return {.server = server, .control_file = control_file, .control = control, .files = split_paths(files)};
}

}
