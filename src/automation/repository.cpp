#include "automation/repository.h"

#include "automation/definitions/definitions.h"
#include "automation/schema.h"
#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar::automation {
namespace {

constexpr std::string_view request_columns =
    "ETL_System, ETL_Job, Kind, TXDate, ETL_Server, Streams, Batch, State, Attempt, NotBefore, ControlFile, Control, "
    "Files, PriorStatus, RunServer, JobSessionID, ControlPath";

Arguments request_values(const Job& job, const Request& request) {
  return {job.system,
          job.name,
          Request::kind_names[static_cast<std::size_t>(request.kind)],
          iso_date(request.date),
          request.server,
          request.streams ? "1" : "0",
          request.batch,
          Request::state_names[static_cast<std::size_t>(request.state)],
          request.attempt,
          request.not_before,
          request.control_file,
          request.control,
          join(request.files, "\n"),
          name_of(request.prior_status),
          request.run_server,
          request.session,
          request.control_path};
}

/// From those columns and SeqID.
Request read_request(const Row& row) {
  return {.kind = named<Request::Kind>(Request::kind_names, row[2]),
          .date = parse_day(row[3]).value_or(no_day),
          .server = row[4],
          .streams = row[5] == "1",
          .batch = to_number(row[6]),
          .state = named<Request::State>(Request::state_names, row[7]),
          .id = to_number(row[17]),
          .attempt = to_number(row[8]),
          .not_before = to_number(row[9]),
          .control_file = row[10],
          .control = row[11],
          .control_path = row[16],
          .files = split_paths(row[12]),
          .prior_status = named<Status>(status_names, row[13]),
          .run_server = row[14],
          .session = to_number(row[15])};
}

}

std::vector<std::string> split_paths(std::string_view text) {
  if (text.empty()) return {};
  const std::vector<std::string_view> lines = split(text, '\n');
  return {lines.begin(), lines.end()};
}

Repository::Repository(const Settings& settings) : settings_(settings), database_(open_repository(settings)) {}

void Repository::refresh() {
  Transaction snapshot(*database_, Transaction::Mode::Snapshot);
  catch_up("");
  snapshot.commit();
}

void Repository::catch_up(const char* lock) {
  const auto row = database_->select<2>(std::string("SELECT Revision, DefinitionRevision FROM ETL_Repository") + lock);
  const std::int64_t revision = to_number(row.at(0)[0]);
  const std::int64_t definition_revision = to_number(row.at(0)[1]);
  const bool reads_all = definition_revision != definition_revision_;
  if (!reads_all && revision == revision_) return;

  definition_revision_ = 0;
  const std::int64_t after = reads_all ? -1 : revision_;
  const Definitions definitions = read_definitions(*database_, after);
  if (reads_all) {
    catalog_ = {};
    changed_.clear();
  }
  catalog_.load(definitions);
  if (reads_all) catalog_.link();
  read_requests(after);
  for (const Record& record : definitions.at("ETL_Job")) changed_.insert(job_of(record));
  revision_ = revision;
  definition_revision_ = definition_revision;
}

void Repository::read_requests(std::int64_t after_revision) {
  const Table table = database_->table(
      fmt::format("{}, SeqID", request_columns),
      "FROM ETL_Job_Queue WHERE (ETL_System, ETL_Job) IN (SELECT ETL_System, ETL_Job FROM ETL_Job WHERE Revision > ?)",
      {after_revision});
  for (const Row& row : table.rows) {
    const Request request = read_request(row);
    catalog_.at(row[0] + "." + row[1]).requests.emplace(request.key(), request);
  }
}

std::set<std::string> Repository::take_affected() {
  std::set<std::string> affected;
  for (const std::string& id : std::exchange(changed_, {})) {
    const std::set<std::string>& watchers = catalog_.links.at(id).watchers;
    affected.insert(watchers.begin(), watchers.end());
  }
  return affected;
}

Repository::Change::Change(Repository& repository) : repository_(repository) {
  // The first reading is long, so it happens outside the lock.
  if (repository.definition_revision_ == 0) repository.refresh();
  transaction_.emplace(repository.database());
  repository.catch_up(repository.database().is_postgresql() ? " FOR UPDATE" : "");
}

Repository::Change::~Change() {
  if (!repository_.touched_.empty() || repository_.has_new_definitions_) repository_.definition_revision_ = 0;
  repository_.touched_.clear();
  repository_.has_new_definitions_ = false;
}

void Repository::Change::commit() {
  Database& database = repository_.database();
  const bool is_news = !repository_.touched_.empty() || repository_.has_new_definitions_;
  if (is_news) database.execute("UPDATE ETL_Repository SET Revision = Revision + 1");
  if (is_news && database.is_postgresql()) database.execute("NOTIFY etlauto");
  transaction_->commit();
  if (is_news) ++repository_.revision_;
  repository_.touched_.clear();
}

void Repository::touch(const Job& job) {
  changed_.insert(job.id);
  if (!touched_.insert(job.id).second) return;
  database_->execute("UPDATE ETL_Job SET Revision = ? WHERE ETL_System = ? AND ETL_Job = ?",
                     {revision_ + 1, job.system, job.name});
}

void Repository::save(const Job& job) {
  update(job,
         "UPDATE ETL_Job SET Enable = ?, Last_JobStatus = ?, Last_TXDate = ?, Last_StartTime = ?, Last_EndTime = ?,"
         " RunningScript = ?, JobSessionID = ?, Last_FileCnt = ?, ExpectedRecord = ?",
         {job.enabled ? "1" : "0", name_of(job.status), iso_date(job.last_date), job.started, job.ended,
          job.running_script, job.session, job.file_count, job.expected_records});
}

void Repository::update(const Job& job, const std::string& sql, Arguments arguments) {
  touch(job);
  arguments.insert(arguments.end(), {job.system, job.name});
  const char* joint = sql.find(" WHERE ") == std::string::npos ? " WHERE" : " AND";
  database_->execute(sql + joint + " ETL_System = ? AND ETL_Job = ?", arguments);
}

void Repository::put(Job& job, Request request, std::optional<Request::Key> old) {
  touch(job);
  Arguments values = request_values(job, request);
  const std::string marks = join(std::vector<std::string>(values.size(), "?"), ", ");
  if (old) {
    values.emplace_back(request.id);
    database_->execute(fmt::format("UPDATE ETL_Job_Queue SET ({}) = ({}) WHERE SeqID = ?", request_columns, marks),
                       values);
    job.requests.erase(*old);
  } else {
    values.emplace_back(now().text());
    request.id = to_number(
        database_->value(fmt::format("INSERT INTO ETL_Job_Queue ({}, RequestTime) VALUES ({}, ?) RETURNING SeqID",
                                     request_columns, marks),
                         values));
  }
  const Request::Key key = request.key();
  job.requests.emplace(key, std::move(request));
}

void Repository::remove(Job& job, Request::Key key) {
  touch(job);
  database_->execute("DELETE FROM ETL_Job_Queue WHERE SeqID = ?", {std::get<2>(key)});
  job.requests.erase(key);
}

void Repository::definitions_changed() {
  has_new_definitions_ = true;
  database_->execute("UPDATE ETL_Repository SET DefinitionRevision = DefinitionRevision + 1");
}

void Repository::event(Severity severity, const Job* job, const std::string& text) {
  database_->execute(
      "INSERT INTO ETL_Event (ETL_System, ETL_Job, EventStatus, Severity, Description, LogTime, ETL_Server)"
      " VALUES (?, ?, 'O', ?, ?, ?, ?)",
      {job != nullptr ? job->system : "", job != nullptr ? job->name : "", std::string(1, static_cast<char>(severity)),
       text, now().text(), settings_.server});
}

void Repository::notify(const Job& job, const Notice& notice) {
  const std::string timing(1, static_cast<char>(notice.timing));
  const auto recipients = database_->select<7>(
      "SELECT DISTINCT n.Email, n.ShortMessage, n.AttachLog, n.MessageSubject, n.MessageContent, u.Email, u.Mobile"
      " FROM ETL_Notification n JOIN ETL_User u ON (n.DestType = 'U' AND u.UserName = n.UserName) OR (n.DestType = 'G'"
      " AND u.UserName IN (SELECT UserName FROM ETL_GroupMember m WHERE m.GroupName = n.GroupName))"
      " WHERE n.ETL_System = ? AND n.ETL_Job = ? AND n.Timing = ? AND u.Status = 1",
      {job.system, job.name, timing});
  for (const auto& [by_mail, by_webhook, attaches, subject, content, address, mobile] : recipients) {
    const std::string title = subject.empty() ? notice.subject : subject;
    const std::string body(strip(content + "\n" + notice.subject + "\n" + notice.content));
    for (const auto& [wanted, channel, recipient] : {std::array<std::string, 3>{by_mail, "mail", address},
                                                     std::array<std::string, 3>{by_webhook, "webhook", mobile}}) {
      if (wanted != "Y") continue;
      database_->execute(
          "INSERT INTO ETL_Message (ETL_System, ETL_Job, ETL_Server, TXDate, Timing, Channel, Recipient, Subject,"
          " Content, Attachment) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
          {job.system, job.name, settings_.server, iso_date(notice.date), timing, channel, recipient, title, body,
           attaches == "Y" ? notice.log_file : ""});
      has_new_messages_ = true;
    }
  }
}

}
