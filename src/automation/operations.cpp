#include "automation/operations.h"

#include <fstream>

#include "automation/definitions/definitions.h"
#include "automation/life_cycle.h"
#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar::automation {
namespace {

using Kind = Request::Kind;
using Lane = Request::Lane;

constexpr Day longest_backfill = 3660;

/// Makes a change and its audit entry together, and wakes the server. `work` returns what it did.
template <class Work>
void audited(Operations& operations, Repository& repository, const Actor& actor, const char* action, const Work& work) {
  Repository::Change change(repository);
  operations.audit(actor, action, work());
  change.commit();
  if (!repository.database().is_postgresql()) std::ofstream(repository.wake_file()).close();
}

Definitions read_text(const std::string& text, Problems& problems) {
  Definitions definitions = parse_definitions(text, problems);
  if (problems.empty()) problems = check_definitions(definitions);
  return definitions;
}

Definitions accepted(const std::string& text) {
  Problems problems;
  Definitions definitions = read_text(text, problems);
  refuse(problems);
  return definitions;
}

std::vector<std::string> replace_definitions(Repository& repository, const Definitions& definitions) {
  std::set<std::string> kept;
  for (const Record& record : definitions.at("ETL_Job")) kept.insert(job_of(record));
  Problems problems;
  for (const auto& [id, job] : repository.catalog().jobs) {
    if (kept.contains(id) || job.requests.empty()) continue;
    problems.push_back(id + " cannot be removed while it is running or has requests; cancel them first");
  }
  refuse(problems);
  std::vector<std::string> changes = write_definitions(repository.database(), definitions);
  if (!changes.empty()) repository.definitions_changed();
  return changes;
}

/// What was under way in the old repository has no request here, and its files have not been loaded.
void settle_imported_state(Definitions& definitions) {
  for (Record& job : definitions.at("ETL_Job")) {
    std::string& status = job.at("Last_JobStatus");
    if (status == "Running" || status == "Pending") status = "Failed";
    job.at("RunningScript").clear();
  }
  for (Record& source : definitions.at("ETL_Job_Source")) source.at("Source") = upper_ascii(source.at("Source"));
}

std::size_t import_received_files(Database& from, Database& to, const Moment& now) {
  std::vector<Record> files = read_foreign_table(from, "ETL_Received_File",
                                                 {"ETL_System", "ETL_Job", "JobSessionID", "ReceivedFile", "FileSize",
                                                  "ExpectedRecord", "ArrivalTime", "ReceivedTime", "Location"});
  for (Record& file : files) {
    for (const char* name : {"JobSessionID", "FileSize", "ExpectedRecord"}) {
      file[name] = std::to_string(static_cast<std::int64_t>(parse_double(file[name]).value_or(0)));
    }
    // Housekeeping would take a record without a readable time for the oldest, and its file could be loaded again.
    if (!parse_day(file["ReceivedTime"].substr(0, 10))) file["ReceivedTime"] = now.text();
    file["Status"] = "Done";
    insert_record(to, "ETL_Received_File", file);
  }
  to.execute(
      "UPDATE ETL_Received_File AS f SET Status = 'Failed' WHERE EXISTS (SELECT 1 FROM ETL_Job j"
      " WHERE j.ETL_System = f.ETL_System AND j.ETL_Job = f.ETL_Job AND j.Last_JobStatus = 'Failed'"
      " AND f.JobSessionID = (SELECT MAX(JobSessionID) FROM ETL_Received_File o"
      " WHERE o.ETL_System = f.ETL_System AND o.ETL_Job = f.ETL_Job))");
  return files.size();
}

struct Replay {
  Day from, to;
  Downstream downstream;
  /// A rerun takes its date as it is; a back-fill only the dates on which the job is due.
  bool is_backfill;
};

std::int64_t queue_replays(Repository& repository, const Job& root, const Replay& replay) {
  Catalog& catalog = repository.catalog();
  const std::int64_t batch = to_number(repository.database().value("SELECT Revision FROM ETL_Repository"));
  const bool goes_on = replay.downstream == Downstream::Yes;
  std::int64_t count = 0;
  for (const std::string& id : goes_on ? catalog.with_followers(root.id) : std::set{root.id}) {
    Job& job = catalog.at(id);
    // Followers that have yet to reach a date get there in the ordinary way.
    const Day last = id == root.id ? replay.to : job.enabled ? std::min(replay.to, job.last_date) : no_day;
    for (Day date = replay.from; date <= last; ++date) {
      const bool is_root = id == root.id;
      if (!(is_root && !replay.is_backfill) && !(is_due(job, date) && is_due(root, date))) continue;
      // A failed run never started its streams, so the run that repairs it does.
      const bool repairs = job.status == Status::Failed && date == job.last_date;
      const std::string server = last_delivery(repository, job, date).server;
      const Request request{
          .kind = Kind::Replay, .date = date, .server = server, .streams = goes_on || repairs, .batch = batch};
      count += enqueue(repository, job, request) ? 1 : 0;
    }
  }
  return count;
}

std::string replay_words(const std::string& job, const Replay& replay) {
  return fmt::format("{} {}{}{}", job, iso_date(replay.from), replay.is_backfill ? " to " + iso_date(replay.to) : "",
                     replay.downstream == Downstream::Yes ? " with downstream" : "");
}

}

Operations::Operations(Settings settings)
    : settings_(std::move(settings)), repository_(std::make_unique<Repository>(settings_)) {}

Operations::~Operations() = default;

Database& Operations::database() { return repository_->database(); }

std::string Operations::now() const { return repository_->now().text(); }

void Operations::audit(const Actor& actor, const std::string& action, const std::string& description) {
  database().execute("INSERT INTO ETL_Audit (LogTime, UserName, Action, Description) VALUES (?, ?, ?, ?)",
                     {now(), actor.name, action, description});
}

std::vector<std::string> Operations::validate(const std::string& text) {
  Problems problems;
  read_text(text, problems);
  return problems;
}

std::vector<std::string> Operations::apply(const Actor& actor, const std::string& text,
                                           std::optional<std::int64_t> base_revision) {
  const Definitions definitions = accepted(text);
  std::vector<std::string> changes;
  audited(*this, *repository_, actor, "apply", [&] {
    if (base_revision && *base_revision != definition_revision()) {
      fail(ErrorKind::Invalid, "The definitions have been changed meanwhile; load them again");
    }
    changes = replace_definitions(*repository_, definitions);
    return changes.empty() ? "no change" : join(changes, "\n");
  });
  return changes;
}

std::vector<std::string> Operations::preview(const std::string& text) {
  const Definitions definitions = accepted(text);
  const Repository::Change never_committed(*repository_);
  return replace_definitions(*repository_, definitions);
}

std::string Operations::export_definitions() {
  const Transaction snapshot(database(), Transaction::Mode::Snapshot);
  return format_definitions(read_definitions(database()));
}

std::int64_t Operations::definition_revision() {
  return to_number(database().value("SELECT DefinitionRevision FROM ETL_Repository"));
}

std::vector<std::string> Operations::import_repository(const Actor& actor) {
  const std::string& dsn = settings_.dsn;
  if (dsn.empty()) fail(ErrorKind::Invalid, "AUTO_DSN is not set; it names the repository to import");
  Database old(Database::Kind::Odbc, dsn.find('=') == std::string::npos ? "DSN=" + dsn : dsn);
  Definitions definitions = read_foreign_definitions(old);
  if (definitions.at("ETL_Job").empty()) fail(ErrorKind::Invalid, "The repository at AUTO_DSN has no rows in ETL_Job");
  settle_imported_state(definitions);
  refuse(check_definitions(definitions));
  std::vector<std::string> lines;
  audited(*this, *repository_, actor, "import", [&] {
    if (!repository_->catalog().jobs.empty()) fail(ErrorKind::Invalid, "This repository has jobs already");
    replace_definitions(*repository_, definitions);
    for (const auto& [table, records] : definitions) lines.push_back(fmt::format("{}: {} rows", table, records.size()));
    const std::size_t files = import_received_files(old, database(), repository_->now());
    lines.push_back(fmt::format("ETL_Received_File: {} rows", files));
    return join(lines, "\n");
  });
  return lines;
}

void Operations::run(const Actor& actor, const std::string& id, const std::string& date) {
  const Day day = require_day(date);
  audited(*this, *repository_, actor, "run", [&] {
    Job& job = repository_->catalog().at(id);
    if (const Verdict verdict = check_date(repository_->catalog(), job, Kind::Invoke, day)) {
      fail(ErrorKind::Invalid, "{} cannot run for {}: {}; use rerun", id, iso_date(day), verdict->reason);
    }
    if (!enqueue(*repository_, job, {.kind = Kind::Invoke, .date = day})) {
      fail(ErrorKind::Invalid, "{} is already queued for {}", id, iso_date(day));
    }
    return id + " " + iso_date(day);
  });
}

void Operations::force(const Actor& actor, const std::string& id, const std::string& date) {
  const Day day = require_day(date);
  audited(*this, *repository_, actor, "force", [&] {
    Job& job = repository_->catalog().at(id);
    const Request* queued = job.queued_for(day);
    Request request = queued != nullptr ? *queued : Request{.date = day};
    request.kind = Kind::Force;
    request.not_before = 0;
    repository_->put(job, request, queued != nullptr ? std::optional(queued->key()) : std::nullopt);
    return id + " " + iso_date(day);
  });
}

std::int64_t Operations::rerun(const Actor& actor, const std::string& id, const std::string& date,
                               Downstream downstream) {
  std::int64_t count = 0;
  audited(*this, *repository_, actor, "rerun", [&] {
    const Job& job = repository_->catalog().at(id);
    const Day day = date.empty() ? job.last_date : require_day(date);
    if (day == no_day) fail(ErrorKind::Invalid, "{} has never run", id);
    const Replay replay{day, day, downstream, false};
    count = queue_replays(*repository_, job, replay);
    return replay_words(id, replay);
  });
  return count;
}

std::int64_t Operations::backfill(const Actor& actor, const std::string& id, const std::string& from,
                                  const std::string& to, Downstream downstream) {
  const Replay replay{require_day(from), require_day(to), downstream, true};
  if (replay.to < replay.from || replay.to - replay.from >= longest_backfill) {
    fail(ErrorKind::Invalid, "A back-fill goes forward, over at most {} days", longest_backfill);
  }
  std::int64_t count = 0;
  audited(*this, *repository_, actor, "backfill", [&] {
    count = queue_replays(*repository_, repository_->catalog().at(id), replay);
    return replay_words(id, replay);
  });
  return count;
}

std::int64_t Operations::cancel(const Actor& actor, const std::string& id, const std::string& date) {
  const Day day = date.empty() ? no_day : require_day(date);
  std::vector<Request> chosen;
  audited(*this, *repository_, actor, "cancel", [&] {
    Job& job = repository_->catalog().at(id);
    for (const auto& [key, request] : job.requests) {
      const bool is_queued = request.lane() != Lane::Running && request.lane() != Lane::Abandoned;
      if (is_queued && (day == no_day || request.date == day)) chosen.push_back(request);
    }
    for (const Request& request : chosen) withdraw(*repository_, job, request);
    return fmt::format("{} {}: {} requests", id, day == no_day ? "all dates" : iso_date(day), chosen.size());
  });
  return static_cast<std::int64_t>(chosen.size());
}

void Operations::reset(const Actor& actor, const std::string& id, const std::string& status, const std::string& date) {
  if (status != "Ready" && status != "Done") fail(ErrorKind::Invalid, "{} is not Ready or Done", quote(status));
  const Day day = date.empty() ? no_day : require_day(date);
  audited(*this, *repository_, actor, "reset", [&] {
    Job& job = repository_->catalog().at(id);
    if (job.first(Lane::Running) != nullptr) fail(ErrorKind::Invalid, "{} is running", id);
    job.status = named<Status>(status_names, status);
    if (day != no_day) job.last_date = day;
    repository_->save(job);
    return fmt::format("{} {} {}", id, status, iso_date(job.last_date));
  });
}

void Operations::set_enabled(const Actor& actor, const std::string& id, bool enabled) {
  audited(*this, *repository_, actor, enabled ? "enable" : "disable", [&] {
    Job& job = repository_->catalog().at(id);
    job.enabled = enabled;
    repository_->save(job);
    return id;
  });
}

void Operations::acknowledge_event(const Actor& actor, std::int64_t event) {
  audited(*this, *repository_, actor, "acknowledge", [&] {
    const char* sql = "UPDATE ETL_Event SET EventStatus = 'A', UserName = ? WHERE EventID = ? AND EventStatus = 'O'";
    if (database().execute(sql, {actor.name, event}) == 0) fail(ErrorKind::Invalid, "There is no open event {}", event);
    return fmt::format("event {}", event);
  });
}

void Operations::close_event(const Actor& actor, std::int64_t event) {
  audited(*this, *repository_, actor, "close", [&] {
    const char* sql =
        "UPDATE ETL_Event SET EventStatus = 'C', UserName = ?, CloseTime = ? WHERE EventID = ? AND EventStatus <> 'C'";
    if (database().execute(sql, {actor.name, now(), event}) == 0) {
      fail(ErrorKind::Invalid, "There is no event {} to close", event);
    }
    return fmt::format("event {}", event);
  });
}

}
