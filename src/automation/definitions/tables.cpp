#include "automation/definitions/tables.h"

#include "automation/database.h"
#include "samovar/error.h"

namespace samovar::automation {
namespace {

using Role = ColumnSpec::Role;
using Form = ColumnSpec::Form;
using Place = TableSpec::Place;

constexpr std::string_view name_letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";

ColumnSpec text(std::string name, std::string fallback = {}) {
  return {std::move(name), Role::Setting, Form::Text, std::move(fallback)};
}
ColumnSpec number(std::string name, int fallback, std::int64_t least, std::int64_t most) {
  return {std::move(name), Role::Setting, Form::Number, std::to_string(fallback), least, most};
}
ColumnSpec bit(std::string name, int fallback) { return number(std::move(name), fallback, 0, 1); }
ColumnSpec word(std::string name, int least, int most) {
  return {std::move(name), Role::Setting, Form::Letters, "", least, most, name_letters, "letters, digits, _ or -"};
}
/// The first letter is the fallback.
ColumnSpec letters(std::string name, std::string_view allowed, int count = 1) {
  return {std::move(name), Role::Setting, Form::Letters, std::string(count, allowed[0]),
          count,           count,         allowed,       allowed};
}
ColumnSpec implied(std::string name, std::string_view section) {
  ColumnSpec column = letters(std::move(name), "NY");
  column.implied_by = section;
  return column;
}
ColumnSpec as(Role role, ColumnSpec column) {
  column.role = role;
  return column;
}
ColumnSpec key(ColumnSpec column) { return as(Role::Key, std::move(column)); }
ColumnSpec state(std::string name) { return as(Role::State, text(std::move(name))); }
ColumnSpec counter(std::string name) { return as(Role::State, number(std::move(name), 0, 0, INT64_MAX)); }
ColumnSpec days(std::string name) { return number(std::move(name), 30, 0, 100'000); }

TableSpec job_table(std::string name, std::string section, Place place, std::vector<std::string> shorthand,
                    std::vector<ColumnSpec> columns) {
  columns.insert(columns.begin(), {key(word("ETL_System", 3, 3)), key(word("ETL_Job", 1, 50))});
  return {std::move(name), std::move(section), place, std::move(shorthand), std::move(columns)};
}

TableSpec link_table(std::string name, std::string section, const std::string& prefix, ColumnSpec setting) {
  return job_table(
      std::move(name), std::move(section), Place::JobList, {prefix + "System", prefix + "Job"},
      {key(word(prefix + "System", 3, 3)), key(word(prefix + "Job", 1, 50)), std::move(setting), text("Description")});
}

TableSpec date_table(std::string name, std::string section, const std::vector<std::string>& parts,
                     std::vector<ColumnSpec> more) {
  more.insert(more.begin(),
              {key(number(parts[0], 0, 1900, 9999)), key(number(parts[1], 0, 1, 12)), key(number(parts[2], 0, 1, 31))});
  return job_table(std::move(name), std::move(section), Place::JobList, parts, std::move(more));
}

// clang-format off
std::vector<TableSpec> make_tables() {
  const ColumnSpec description = text("Description");
  const ColumnSpec group = key(word("GroupName", 1, 50));
  const ColumnSpec user = key(text("UserName"));
  const ColumnSpec offset = number("OffsetDay", 0, -366, 366);
  return {
    {"ETL_Sys", "systems", Place::Top, {"ETL_System"},
     {key(word("ETL_System", 3, 3)), description, days("DataKeepPeriod"), days("LogKeepPeriod"),
      days("RecordKeepPeriod")}},
    {"ETL_User", "recipients", Place::Top, {"UserName"}, {user, text("Email"), text("Mobile"), bit("Status", 1)}},
    {"ETL_UserGroup", "recipient_groups", Place::Top, {"GroupName"}, {group, description}},
    {"ETL_GroupMember", "recipient_group_members", Place::Top, {}, {group, user}},
    job_table("ETL_Job", "jobs", Place::Top, {"ETL_System", "ETL_Job"},
      {description, text("ETL_Server"), text("Frequency", "0"), letters("JobType", "DWM9V"), bit("Enable", 1),
       letters("AutoOff", "NY"), implied("CheckCalendar", "calendar"), text("CalendarBU"),
       letters("CheckLastStatus", "YN"), implied("TimeTrigger", "trigger"), number("Job_Priority", 30, -9999, 9999),
       number("Retries", 0, 0, 100), number("RetrySeconds", 60, 0, 1'000'000),
       number("TimeoutSeconds", 0, 0, 100'000'000), state("Last_StartTime"), state("Last_EndTime"),
       state("Last_JobStatus"), state("Last_TXDate"), counter("Last_FileCnt"), state("RunningScript"),
       counter("JobSessionID"), counter("ExpectedRecord")}),
    job_table("ETL_Job_Source", "sources", Place::JobList, {"Source"},
      {key(word("Source", 1, 100)), word("Conv_File_Head", 0, 100), bit("AutoFilter", 0), bit("Alert", 0),
       number("BeforeHour", 0, 0, 23), number("BeforeMin", 0, 0, 59), offset, description, state("LastChecked")}),
    link_table("ETL_Job_Dependency", "dependencies", "Dependency_", bit("Enable", 1)),
    link_table("ETL_Job_Stream", "streams", "Stream_", bit("Enable", 1)),
    link_table("ETL_RelatedJob", "related", "Related", number("CheckMode", 0, 0, 9)),
    job_table("ETL_Job_TimeWindow", "window", Place::JobEntry, {},
      {letters("Allow", "YN"), number("BeginHour", 0, 0, 23), number("EndHour", 23, 0, 23)}),
    job_table("ETL_Job_Group", "head_of", Place::JobList, {"GroupName"},
      {group, letters("AutoOnChild", "NY"), letters("SameDate", "NY"), description}),
    job_table("ETL_Job_GroupChild", "member_of", Place::JobList, {"GroupName"},
      {group, bit("Enable", 1), letters("TurnOnFlag", "NY"), description, state("CheckFlag"), state("TxDate")}),
    date_table("DataCalendar", "calendar", {"CalendarYear", "CalendarMonth", "CalendarDay"}, {state("CheckFlag")}),
    job_table("ETL_TimeTrigger", "trigger", Place::JobEntry, {},
      {number("StartHour", 0, 0, 23), number("StartMin", 0, 0, 59), offset, state("LastRunDate"),
       state("LastRunTime")}),
    job_table("ETL_TimeTrigger_Weekly", "trigger_weekly", Place::JobEntry, {"Timing"}, {letters("Timing", "NY", 7)}),
    job_table("ETL_TimeTrigger_Monthly", "trigger_monthly", Place::JobEntry, {"Timing"},
      {letters("Timing", "NY", 31), letters("EndOfMonth", "NY")}),
    date_table("ETL_TimeTrigger_Calendar", "trigger_dates", {"YearNum", "MonthNum", "DayNum"}, {}),
    job_table("ETL_Notification", "notifications", Place::JobList, {},
      {as(Role::Position, number("SeqID", 0, 0, INT32_MAX)), letters("Timing", "FDMR"), letters("DestType", "UG"),
       text("UserName"), text("GroupName"), letters("Email", "YN"), letters("ShortMessage", "NY"),
       letters("AttachLog", "NY"), text("MessageSubject"), text("MessageContent")}),
  };
}
// clang-format on

}

const std::vector<TableSpec>& definition_tables() {
  static const std::vector<TableSpec> tables = make_tables();
  return tables;
}

std::string job_of(const Record& record, const std::string& system, const std::string& job) {
  return record.at(system) + "." + record.at(job);
}

std::string shorthand_of(const TableSpec& table, const Record& record) {
  const std::vector<std::string>& names = table.shorthand;
  if (names.size() == 1) return record.at(names[0]);
  if (names.size() == 2) return job_of(record, names[0], names[1]);
  return fmt::format("{:0>4}-{:0>2}-{:0>2}", record.at(names[0]), record.at(names[1]), record.at(names[2]));
}

std::string describe(const TableSpec& table, const Record& record) {
  if (table.section == "jobs") return job_of(record);
  std::string name = table.place == Place::Top ? table.section : job_of(record) + ": " + table.section;
  if (table.place == Place::JobEntry) return name;
  if (!table.shorthand.empty()) return name + " " + shorthand_of(table, record);
  for (std::size_t i = table.is_about_jobs() ? 2 : 0; table.columns[i].is_key();) {
    name += " " + record.at(table.columns[i].name);
    if (++i == table.columns.size()) break;
  }
  return name;
}

}
