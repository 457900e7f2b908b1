#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "automation/dates.h"

/// The tables that hold definitions, described once for the text file, validation, `apply` and `import`.
namespace samovar::automation {

struct ColumnSpec {
  /// A Position is a key that counts a job's rows. State belongs to the servers, so it is not in the text file.
  enum class Role { Key, Position, Setting, State };
  /// Letters: from `least` to `most` characters of `letters`. Number: a value from `least` to `most`.
  enum class Form { Text, Letters, Number };

  std::string name;
  Role role = Role::Setting;
  Form form = Form::Text;
  std::string fallback{};
  std::int64_t least = 0;
  std::int64_t most = 0;
  std::string_view letters{};
  std::string_view letters_name{};
  /// The fallback is Y for a job that has this section.
  std::string_view implied_by{};

  bool is_key() const { return role == Role::Key || role == Role::Position; }
};

struct TableSpec {
  /// Where the rows stand in the file: at the top, or under a job as a list or as one entry.
  enum class Place { Top, JobList, JobEntry };

  std::string name;
  std::string section;
  Place place;
  /// The columns that a bare value stands for: one as it is, two as SYS.JOB, or three as a date.
  std::vector<std::string> shorthand;
  std::vector<ColumnSpec> columns;

  bool is_about_jobs() const { return place != Place::Top || section == "jobs"; }
};

const std::vector<TableSpec>& definition_tables();

/// A row: a value for each column's name.
using Record = std::map<std::string, std::string>;
/// The rows of every table, by its name.
using Definitions = std::map<std::string, std::vector<Record>>;

/// "SYS.JOB".
std::string job_of(const Record& record, const std::string& system = "ETL_System", const std::string& job = "ETL_Job");
/// What the record's shorthand columns spell.
std::string shorthand_of(const TableSpec& table, const Record& record);
/// Names a row for a person: "DWH.LOAD: streams DWH.REPORT". No two rows may share it.
std::string describe(const TableSpec& table, const Record& record);

}
