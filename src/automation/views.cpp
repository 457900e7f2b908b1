#include <filesystem>
#include <fstream>

#include "automation/control_file.h"
#include "automation/operations.h"
#include "automation/repository.h"
#include "automation/server/scripts.h"
#include "automation/server/site_lock.h"
#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar::automation {
namespace {

using Lane = Request::Lane;

constexpr std::size_t largest_piece = 256 << 10;

/// A FROM clause that adds the column Job.
std::string from(const std::string& table) {
  return "FROM (SELECT t.*, CASE WHEN ETL_Job = '' THEN '' ELSE ETL_System || '.' || ETL_Job END AS Job FROM " + table +
         " t) listed";
}

Arguments job_arguments(const std::string& job) {
  const std::size_t dot = job.find('.');
  if (dot == std::string::npos) fail(ErrorKind::Invalid, "{} is not a job; expected SYS.JOB", quote(job));
  return {job.substr(0, dot), job.substr(dot + 1)};
}

Table filtered(Database& database, std::string_view columns, const std::string& table, const Filter& filter,
               const std::string& order) {
  std::string where = " WHERE 1 = 1";
  Arguments arguments;
  if (!filter.job.empty()) {
    where += " AND ETL_System = ? AND ETL_Job = ?";
    arguments = job_arguments(filter.job);
  }
  for (const auto& [date, test] : {std::pair{filter.from, " AND TXDate >= ?"}, {filter.to, " AND TXDate <= ?"}}) {
    if (date.empty()) continue;
    where += test;
    arguments.emplace_back(iso_date(require_day(date)));
  }
  arguments.emplace_back(std::max<std::int64_t>(filter.limit, 0));
  return database.table(columns, from(table) + where + " ORDER BY " + order + " LIMIT ?", arguments);
}

/// Why a request that passes every rule has not started.
std::string server_reason(const Table& servers, const Job& job, const Request& request, const Settings& settings) {
  const std::string& name = request.server.empty() ? job.server : request.server;
  const bool is_up = std::any_of(servers.rows.begin(), servers.rows.end(),
                                 [&](const Row& row) { return row[2] == "Up" && (name.empty() || row[0] == name); });
  if (!is_up) return name.empty() ? "no server is up" : "server " + name + " is not up";
  const std::string bin = bin_folder(settings, job);
  const bool is_here = name.empty() || name == settings.server;
  if (is_here && !job.is_virtual() && !std::filesystem::is_directory(bin)) return "there is no folder " + bin;
  return "it is ready, and needs a free slot (AUTO_JOB_COUNT) and its file names free in the process folder";
}

void explain_arrivals(Repository& repository, const Job& job, std::vector<std::string>& lines) {
  const Settings& settings = repository.settings();
  std::map<std::pair<std::string, Day>, std::string> arrivals;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(settings.receive, unreadable)) {
    const std::string file = entry.path().filename();
    const auto name = parse_control_name(file, settings.naming, repository.now().day);
    if (name && name->date != no_day) arrivals[{name->source, name->date}] = file;
  }
  for (const Source& source : job.sources) {
    const auto oldest = arrivals.lower_bound({source.name, no_day});
    if (oldest == arrivals.end() || oldest->first.first != source.name) continue;
    const Day date = oldest->first.second;
    Verdict verdict = check_free(job, date, false);
    if (!verdict) verdict = check_date(repository.catalog(), job, Request::Kind::Received, date);
    lines.push_back(fmt::format(
        "{} waits in the receive folder: {}.", oldest->second,
        verdict ? verdict->reason : "its files are being written, or their names are in use, or no server is up"));
  }
}

std::string what_starts(const Catalog& catalog, const Job& job) {
  std::vector<std::string> starters;
  for (const Source& source : job.sources) starters.push_back("a control file from " + source.name);
  for (const std::string& id : catalog.links.at(job.id).before) {
    for (const Link& stream : catalog.jobs.at(id).streams) {
      if (stream.enabled && stream.job == job.id) starters.push_back("the success of " + id);
    }
  }
  for (const Group& group : job.heads) {
    std::vector<std::string> missing;
    for (const std::string& id : catalog.groups.at(group.name).members) {
      const Membership& member = catalog.jobs.at(id).memberships.at(group.name);
      if (member.enabled && !member.checked) missing.push_back(id);
    }
    if (job.is_timed) continue;
    starters.push_back(
        fmt::format("group {} ({})", group.name,
                    missing.empty() ? "its members' dates differ" : "still to run: " + join(missing, ", ")));
  }
  if (job.is_timed) {
    starters.push_back(fmt::format("its trigger at {:02}:{:02}", job.trigger->minute / 60, job.trigger->minute % 60));
  }
  return starters.empty() ? "an operator" : join(starters, ", or ");
}

}

Table Operations::jobs() {
  return database().table(
      "Job, Description, JobType, ETL_Server, Enable, Last_JobStatus, Last_TXDate, Last_StartTime, Last_EndTime, "
      "RunningScript, Queued",
      from("(SELECT j.*, (SELECT COUNT(*) FROM ETL_Job_Queue q WHERE q.ETL_System = j.ETL_System AND q.ETL_Job ="
           " j.ETL_Job AND q.State IN ('Waiting', 'Pending')) AS Queued FROM ETL_Job j)") +
          " ORDER BY Job");
}

Table Operations::links() {
  repository_->refresh();
  const Catalog& catalog = repository_->catalog();
  Table table{{"Upstream", "Downstream", "Kind", "Enable"}};
  const auto add = [&](const std::string& upstream, const std::string& downstream, const char* kind, bool enabled) {
    table.rows.push_back({upstream, downstream, kind, enabled ? "1" : "0"});
  };
  for (const auto& [id, job] : catalog.jobs) {
    for (const Link& link : job.dependencies) add(link.job, id, "dependency", link.enabled);
    for (const Link& link : job.streams) add(id, link.job, "stream", link.enabled);
    for (const auto& [group, member] : job.memberships) add(id, catalog.groups.at(group).head, "group", member.enabled);
    for (const Related& related : job.related) add(related.job, id, "related", true);
  }
  return table;
}

Table Operations::status(const Filter& filter) {
  return filtered(
      database(), "Job, TXDate, JobStatus, JobSessionID, StartTime, EndTime",
      "(SELECT ETL_System, ETL_Job, TXDate, JobStatus, JobSessionID, StartTime, EndTime FROM"
      " (SELECT a.*, ROW_NUMBER() OVER (PARTITION BY TXDate, ETL_System, ETL_Job ORDER BY Urgency, JobSessionID DESC)"
      " AS Place FROM (SELECT ETL_System, ETL_Job, TXDate, JobStatus, JobSessionID, StartTime, EndTime,"
      " CASE WHEN JobStatus = 'Running' THEN 0 ELSE 2 END AS Urgency FROM ETL_Job_Status"
      " UNION ALL SELECT ETL_System, ETL_Job, TXDate, State, JobSessionID, '', '', 1 FROM ETL_Job_Queue"
      " WHERE State IN ('Waiting', 'Pending')) a) b WHERE Place = 1)",
      filter, "TXDate DESC, Job");
}

Table Operations::runs(const Filter& filter) {
  return filtered(database(),
                  "Job, JobSessionID, TXDate, JobStatus, StartTime, EndTime, FileCnt, ExpectedRecord, ETL_Server, "
                  "Description",
                  "ETL_Job_Status", filter,
                  filter.job.empty() ? "StartTime DESC, JobSessionID DESC" : "JobSessionID DESC");
}

Table Operations::steps(const std::string& job, std::int64_t session) {
  Arguments arguments = job_arguments(job);
  arguments.emplace_back(session);
  return database().table(
      "ScriptFile, TXDate, StartTime, EndTime, ReturnCode, Seconds, LogFile, ReportFile, InputRecord, InsertedRecord, "
      "UpdatedRecord, DeletedRecord, DuplicateRecord, OutputRecord, ETRecord, UVRecord",
      "FROM ETL_Job_Log LEFT JOIN ETL_Record_Log USING (ETL_System, ETL_Job, JobSessionID, ScriptFile)"
      " WHERE ETL_System = ? AND ETL_Job = ? AND JobSessionID = ? ORDER BY ScriptFile <> 'merge_file.sh', ScriptFile",
      arguments);
}

OutputPiece Operations::read_output(const std::string& job, std::int64_t session, const std::string& script,
                                    Output output, std::int64_t offset) {
  Arguments arguments = job_arguments(job);
  arguments.insert(arguments.end(), {session, script});
  const auto found = database().select<3>(
      "SELECT LogFile, ReportFile, EndTime FROM ETL_Job_Log"
      " WHERE ETL_System = ? AND ETL_Job = ? AND JobSessionID = ? AND ScriptFile = ?",
      arguments);
  if (found.empty()) fail(ErrorKind::Invalid, "Run {} of {} has no script {}", session, quote(job), quote(script));
  const auto& [log_file, report_file, end_time] = found[0];
  std::ifstream file(output == Output::Log ? log_file : report_file, std::ios::binary);
  if (!file && !end_time.empty()) {
    fail(ErrorKind::Invalid, "This server has no {} of {} from run {}", output == Output::Log ? "log" : "report",
         quote(script), session);
  }
  offset = std::max<std::int64_t>(offset, 0);
  std::string bytes(largest_piece, '\0');
  file.seekg(offset).read(bytes.data(), largest_piece);
  bytes.resize(static_cast<std::size_t>(file.gcount()));
  return {bytes, offset + file.gcount(), !end_time.empty() && bytes.size() < largest_piece};
}

std::vector<std::string> Operations::why(const std::string& id) {
  repository_->refresh();
  Catalog& catalog = repository_->catalog();
  const Job& job = catalog.at(id);
  std::vector<std::string> lines;
  if (const Request* running = job.first(Lane::Running)) {
    lines.push_back(fmt::format("It is running {} for {} on {}, since {}.", job.running_script, iso_date(running->date),
                                running->run_server, job.started));
  }
  for (const Lane lane : {Lane::Forced, Lane::Replay, Lane::Pending, Lane::Waiting}) {
    const Request* request = job.first(lane);
    if (request == nullptr) continue;
    const Verdict verdict = lane == Lane::Waiting ? check_admission(catalog, job, *request)
                                                  : check_start(catalog, job, *request, repository_->now());
    lines.push_back(fmt::format("The request for {} waits: {}.", iso_date(request->date),
                                verdict ? verdict->reason : server_reason(servers(), job, *request, settings_)));
  }
  explain_arrivals(*repository_, job, lines);
  if (!lines.empty()) return lines;

  lines.push_back(job.last_date == no_day
                      ? "It has never run."
                      : fmt::format("It is {} for {}.", name_of(job.status), iso_date(job.last_date)));
  if (job.status == Status::Failed) {
    const Table last = runs({.job = id, .from = iso_date(job.last_date), .limit = 1});
    if (!last.rows.empty()) lines.push_back("It failed because " + last.rows[0].back() + ".");
  }
  if (!job.enabled) lines.emplace_back("It is disabled.");
  lines.push_back("Nothing is queued. It is started by " + what_starts(catalog, job) + ".");
  return lines;
}

Table Operations::received_files(const Filter& filter) {
  return filtered(database(), "Job, ReceivedFile, TXDate, FileSize, ExpectedRecord, ReceivedTime, Status, Location",
                  "ETL_Received_File", filter, "ReceivedTime DESC, ReceivedFile");
}

Table Operations::events(const std::string& status, std::int64_t limit) {
  return database().table(
      "EventID, LogTime, Severity, EventStatus, Job, ETL_Server, Description, UserName, CloseTime",
      from("ETL_Event") + " WHERE EventStatus " + (status.empty() ? "<>" : "=") + " ? ORDER BY EventID DESC LIMIT ?",
      {status, std::max<std::int64_t>(limit, 0)});
}

Table Operations::servers() {
  Table table = database().table(
      "ETL_Server, IPAddress, State, IsPrimary, StartTime, Heartbeat, Running",
      "FROM (SELECT s.*, (SELECT COUNT(*) FROM ETL_Job_Queue q WHERE q.State = 'Running' AND q.RunServer ="
      " s.ETL_Server) AS Running FROM ETL_Server s) listed ORDER BY ETL_Server");
  for (Row& row : table.rows) {
    // With SQLite there is no other server to notice a death, but the kernel knows.
    if (row[2] == "Up" && !database().is_postgresql() && !SiteLock::is_held(settings_)) row[2] = "Down";
    row[5] = Moment(to_number(row[5]), settings_.zone).text();
  }
  return table;
}

Table Operations::audit_trail(std::int64_t limit) {
  return database().table("AuditID, LogTime, UserName, Action, Description",
                          "FROM ETL_Audit ORDER BY AuditID DESC LIMIT ?", {std::max<std::int64_t>(limit, 0)});
}

}
