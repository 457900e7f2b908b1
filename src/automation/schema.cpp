#include "automation/schema.h"

#include <filesystem>

#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar::automation {
namespace {

// $T is text and $N a number, neither ever NULL; $ID numbers new rows; $JOB is the two columns that name a job.
// Dates read 2027-01-31, and times 2027-01-31 23:59:59 in the server's zone.
constexpr std::string_view version_1 = R"sql(
CREATE TABLE ETL_Repository (Revision $N, DefinitionRevision $N);
INSERT INTO ETL_Repository VALUES (1, 1);
CREATE TABLE ETL_Server (ETL_Server $T PRIMARY KEY, Description $T, IPAddress $T, AgentPort $N, LiveCount $N,
  Heartbeat $N, State $T, PrefersPrimary $N, IsPrimary $N, StartTime $T);
CREATE TABLE ETL_Sys (ETL_System $T PRIMARY KEY, Description $T, DataKeepPeriod $N, LogKeepPeriod $N,
  RecordKeepPeriod $N);
CREATE TABLE ETL_Job ($JOB, Description $T, ETL_Server $T, Frequency $T, JobType $T, Enable $N, AutoOff $T,
  CheckCalendar $T, CalendarBU $T, CheckLastStatus $T, TimeTrigger $T, Job_Priority $N, Retries $N, RetrySeconds $N,
  TimeoutSeconds $N, Last_StartTime $T, Last_EndTime $T, Last_JobStatus $T, Last_TXDate $T, Last_FileCnt $N,
  Last_CubeStatus $T, CubeFlag $T, CheckFlag $T, RunningScript $T, JobSessionID $N, ExpectedRecord $N, Revision $N,
  PRIMARY KEY (ETL_System, ETL_Job));
CREATE INDEX ETL_Job_ByRevision ON ETL_Job (Revision);
CREATE TABLE ETL_Job_Source ($JOB, Source $T PRIMARY KEY, Description $T, Conv_File_Head $T, AutoFilter $N, Alert $N,
  BeforeHour $N, BeforeMin $N, OffsetDay $N, LastCount $N, LastChecked $T);
CREATE TABLE ETL_Job_TimeWindow ($JOB, Allow $T, BeginHour $N, EndHour $N, PRIMARY KEY (ETL_System, ETL_Job));
CREATE TABLE ETL_Job_Dependency ($JOB, Dependency_System $T, Dependency_Job $T, Description $T, Enable $N,
  PRIMARY KEY (ETL_System, ETL_Job, Dependency_System, Dependency_Job));
CREATE TABLE ETL_Job_Stream ($JOB, Stream_System $T, Stream_Job $T, Description $T, Enable $N,
  PRIMARY KEY (ETL_System, ETL_Job, Stream_System, Stream_Job));
CREATE TABLE ETL_RelatedJob ($JOB, RelatedSystem $T, RelatedJob $T, Description $T, CheckMode $N,
  PRIMARY KEY (ETL_System, ETL_Job, RelatedSystem, RelatedJob));
CREATE TABLE ETL_Job_Group ($JOB, GroupName $T PRIMARY KEY, Description $T, AutoOnChild $T, SameDate $T);
CREATE TABLE ETL_Job_GroupChild ($JOB, GroupName $T, Description $T, Enable $N, CheckFlag $T, TxDate $T, TurnOnFlag $T,
  PRIMARY KEY (ETL_System, ETL_Job, GroupName));
CREATE TABLE DataCalendar ($JOB, CalendarYear $N, SeqNum $N, CalendarMonth $N, CalendarDay $N, CheckFlag $T,
  PRIMARY KEY (ETL_System, ETL_Job, CalendarYear, CalendarMonth, CalendarDay));
CREATE VIEW DataCalendarYear AS SELECT DISTINCT ETL_System, ETL_Job, CalendarYear FROM DataCalendar;
CREATE TABLE ETL_TimeTrigger ($JOB, TriggerType $T, StartHour $N, StartMin $N, OffsetDay $N, LastRunDate $T,
  LastRunTime $T, PRIMARY KEY (ETL_System, ETL_Job));
CREATE TABLE ETL_TimeTrigger_Weekly ($JOB, Timing $T, PRIMARY KEY (ETL_System, ETL_Job));
CREATE TABLE ETL_TimeTrigger_Monthly ($JOB, Timing $T, EndOfMonth $T, PRIMARY KEY (ETL_System, ETL_Job));
CREATE TABLE ETL_TimeTrigger_Calendar ($JOB, Seq $N, YearNum $N, MonthNum $N, DayNum $N,
  PRIMARY KEY (ETL_System, ETL_Job, YearNum, MonthNum, DayNum));
CREATE TABLE ETL_Notification ($JOB, SeqID $N, DestType $T, UserName $T, GroupName $T, Timing $T, AttachLog $T,
  Email $T, ShortMessage $T, MessageSubject $T, MessageContent $T, PRIMARY KEY (ETL_System, ETL_Job, SeqID));
CREATE TABLE ETL_User (UserName $T PRIMARY KEY, Email $T, Mobile $T, Status $N);
CREATE TABLE ETL_UserGroup (GroupName $T PRIMARY KEY, Description $T);
CREATE TABLE ETL_GroupMember (GroupName $T, UserName $T, PRIMARY KEY (GroupName, UserName));

CREATE TABLE ETL_Job_Queue (SeqID $ID, $JOB, ETL_Server $T, TXDate $T, RequestTime $T, Kind $T, State $T, Streams $N,
  Batch $N, Attempt $N, NotBefore $N, ControlFile $T, Control $T, Files $T, PriorStatus $T, RunServer $T,
  JobSessionID $N, ControlPath $T, Reported $N);
CREATE INDEX ETL_Job_Queue_ByJob ON ETL_Job_Queue (ETL_System, ETL_Job);
CREATE TABLE ETL_Job_Status ($JOB, JobSessionID $N, TXDate $T, StartTime $T, EndTime $T, JobStatus $T, FileCnt $N,
  CubeStatus $T, ExpectedRecord $N, ETL_Server $T, Description $T, ControlFile $T, Control $T, Files $T,
  PRIMARY KEY (ETL_System, ETL_Job, JobSessionID));
CREATE INDEX ETL_Job_Status_ByDate ON ETL_Job_Status (TXDate, ETL_System, ETL_Job, JobSessionID);
CREATE VIEW ETL_Job_Trace AS
  SELECT ETL_System, ETL_Job, TXDate, JobStatus, StartTime, EndTime FROM ETL_Job_Status
  UNION ALL SELECT ETL_System, ETL_Job, TXDate, 'Waiting', '', '' FROM ETL_Job_Queue
  WHERE State IN ('Waiting', 'Pending');
CREATE TABLE ETL_Job_Log ($JOB, JobSessionID $N, ScriptFile $T, TXDate $T, StartTime $T, EndTime $T, ReturnCode $N,
  Seconds $N, LogFile $T, ReportFile $T, PRIMARY KEY (ETL_System, ETL_Job, JobSessionID, ScriptFile));
CREATE TABLE ETL_Received_File ($JOB, ReceivedFile $T, JobSessionID $N, TXDate $T, FileSize $N, ExpectedRecord $N,
  ArrivalTime $T, ReceivedTime $T, Location $T, Status $T, PRIMARY KEY (ETL_System, ETL_Job, ReceivedFile));
CREATE TABLE ETL_Record_Log ($JOB, JobSessionID $N, ScriptFile $T, RecordTime $T, InputRecord $N, InsertedRecord $N,
  UpdatedRecord $N, DeletedRecord $N, DuplicateRecord $N, OutputRecord $N, ETRecord $N, UVRecord $N, ER1Record $N,
  ER2Record $N, PRIMARY KEY (ETL_System, ETL_Job, JobSessionID, ScriptFile));
CREATE TABLE ETL_Event (EventID $ID, $JOB, EventStatus $T, Severity $T, Description $T, LogTime $T, CloseTime $T,
  ETL_Server $T, UserName $T);
CREATE INDEX ETL_Event_ByStatus ON ETL_Event (EventStatus, EventID);
CREATE TABLE ETL_Audit (AuditID $ID, LogTime $T, UserName $T, Action $T, Description $T);
CREATE TABLE ETL_File_Move (MoveID $ID, ETL_Server $T, Source $T, Target $T, Fingerprint $T, Content $T);
CREATE TABLE ETL_Message (MessageID $ID, $JOB, ETL_Server $T, TXDate $T, Timing $T, Channel $T, Recipient $T,
  Subject $T, Content $T, Attachment $T, Attempt $N, NotBefore $N);

CREATE TABLE ETL_Login (UserName $T PRIMARY KEY, PasswordHash $T, Role $T, CreateTime $T);
CREATE TABLE ETL_Token (TokenHash $T PRIMARY KEY, UserName $T, TokenName $T, CreateTime $T, ExpireTime $N)
)sql";

constexpr std::array<std::string_view, 1> all_migrations{version_1};

std::string in_dialect(std::string_view statement, const Database& database) {
  const std::pair<std::string_view, std::string_view> words[] = {
      {"$JOB", "ETL_System $T, ETL_Job $T"},
      {"$ID", database.is_postgresql() ? "BIGSERIAL PRIMARY KEY" : "INTEGER PRIMARY KEY AUTOINCREMENT"},
      {"$T", "TEXT NOT NULL DEFAULT ''"},
      {"$N", "BIGINT NOT NULL DEFAULT 0"}};
  std::string sql(statement);
  for (const auto& [word, meaning] : words) {
    for (std::size_t at = 0; (at = sql.find(word, at)) != std::string::npos;) sql.replace(at, word.size(), meaning);
  }
  return sql;
}

/// 0 for an empty database.
std::size_t checked_version(Database& database, std::size_t latest) {
  const char* lookup = database.is_postgresql() ? "SELECT to_regclass('etl_schema')"
                                                : "SELECT name FROM sqlite_master WHERE name = 'ETL_Schema'";
  if (database.value(lookup).empty()) return 0;
  const auto version = static_cast<std::size_t>(to_number(database.value("SELECT MAX(Version) FROM ETL_Schema")));
  if (version > latest) {
    fail(ErrorKind::Invalid, "The repository has schema version {}, and this etlauto knows only up to {}", version,
         latest);
  }
  return version;
}

}

std::span<const std::string_view> migrations() { return all_migrations; }

void migrate(Database& database, std::span<const std::string_view> scripts) {
  Transaction transaction(database);
  if (database.is_postgresql()) database.value("SELECT pg_advisory_xact_lock(hashtext('etlauto schema'))");
  database.execute("CREATE TABLE IF NOT EXISTS ETL_Schema (Version BIGINT PRIMARY KEY)");
  for (std::size_t version = checked_version(database, scripts.size()); version < scripts.size(); ++version) {
    for (const std::string_view statement : split(scripts[version], ';')) {
      database.execute(in_dialect(statement, database));
    }
    database.execute("INSERT INTO ETL_Schema VALUES (?)", {std::to_string(version + 1)});
  }
  transaction.commit();
}

void initialise_site(const Settings& s) {
  const Database::Kind kind = Database::kind_of(s.repository);
  for (const std::string& folder :
       {s.app, s.log, s.lock, s.home + "/bin", s.home + "/etc", s.home + "/tmp", s.receive, s.queue, s.process,
        s.complete, s.message, s.bypass, s.corrupt, s.duplicate, s.error, s.unknown}) {
    std::filesystem::create_directories(folder);
  }
  Database database(kind, s.repository);
  migrate(database);
}

std::unique_ptr<Database> open_repository(const Settings& settings) {
  const Database::Kind kind = Database::kind_of(settings.repository);
  if (kind == Database::Kind::Sqlite && !std::filesystem::exists(settings.repository)) {
    fail(ErrorKind::Invalid, "There is no repository at {}; run `etlauto init`", settings.repository);
  }
  auto database = std::make_unique<Database>(kind, settings.repository);
  const std::size_t version = checked_version(*database, all_migrations.size());
  if (version < all_migrations.size()) {
    fail(ErrorKind::Invalid, "The repository has schema version {}, and this etlauto needs {}; run `etlauto init`",
         version, all_migrations.size());
  }
  return database;
}

}
