#include <set>

#include "automation/catalog.h"
#include "automation/definitions/definitions.h"
#include "samovar/error.h"
#include "samovar/sdk/encoding.h"
#include "samovar/sdk/strings.h"

namespace samovar::automation {
namespace {

/// What the column takes, if the value is not that.
std::optional<std::string> expectation(const ColumnSpec& column, const std::string& value) {
  if (column.form == ColumnSpec::Form::Number) {
    const auto number = parse_integer(value);
    if (number && *number >= column.least && *number <= column.most && std::to_string(*number) == value) return {};
    return fmt::format("a number from {} to {}", column.least, column.most);
  }
  if (column.form == ColumnSpec::Form::Letters) {
    const auto size = static_cast<std::int64_t>(value.size());
    const bool fits = size >= column.least && size <= column.most;
    if (fits && value.find_first_not_of(column.letters) == std::string::npos) return {};
    if (column.least == column.most) return fmt::format("{} of {}", column.most, column.letters_name);
    return fmt::format("{} to {} {}", column.least, column.most, column.letters_name);
  }
  const bool is_text = value.find('\0') == std::string::npos && valid_utf8_size(value) == value.size();
  if (!is_text || (column.is_key() && value.empty())) return "some UTF-8 text";
  if (column.name == "Frequency" && !parse_frequency(value)) return "codes -1, 0, 1 to 31 or 41 to 47, with commas";
  return {};
}

void check_rows(const TableSpec& table, const std::vector<Record>& records, Problems& problems) {
  std::set<std::string> seen;
  for (const Record& record : records) {
    const std::string name = describe(table, record);
    if (!seen.insert(name).second) problems.push_back(name + " is defined twice");
    for (const ColumnSpec& column : table.columns) {
      const std::string& value = record.at(column.name);
      if (const auto expected = expectation(column, value)) {
        problems.push_back(fmt::format("{}: {} is {}; expected {}", name, column.name, quote(value), *expected));
      }
    }
    if (table.shorthand.size() == 3 && !parse_day(shorthand_of(table, record)))
      problems.push_back(name + " is no date");
  }
}

/// What a row names, each as "<kind> <name>".
std::vector<std::string> references_of(const TableSpec& table, const Record& row) {
  std::vector<std::string> things;
  const bool is_member = table.name == "ETL_GroupMember";
  const std::string recipient_kind = table.name == "ETL_Notification" ? row.at("DestType") : "";
  if (table.is_about_jobs()) things.push_back("job " + job_of(row));
  if (table.shorthand.size() == 2) things.push_back("job " + shorthand_of(table, row));
  if (table.name == "ETL_Job") things.push_back("system " + row.at("ETL_System"));
  if (table.name == "ETL_Job_GroupChild") things.push_back("group " + row.at("GroupName"));
  if (is_member || recipient_kind == "U") things.push_back("recipient " + row.at("UserName"));
  if (is_member || recipient_kind == "G") things.push_back("recipient group " + row.at("GroupName"));
  return things;
}

void check_references(const Definitions& definitions, Problems& problems) {
  std::set<std::string> known;
  for (const Record& row : definitions.at("ETL_Sys")) known.insert("system " + row.at("ETL_System"));
  for (const Record& row : definitions.at("ETL_Job")) known.insert("job " + job_of(row));
  for (const Record& row : definitions.at("ETL_User")) known.insert("recipient " + row.at("UserName"));
  for (const Record& row : definitions.at("ETL_UserGroup")) known.insert("recipient group " + row.at("GroupName"));
  for (const Record& row : definitions.at("ETL_Job_Group")) {
    if (!known.insert("group " + row.at("GroupName")).second) {
      problems.push_back(fmt::format("group {} has two heads", row.at("GroupName")));
    }
  }
  for (const TableSpec& table : definition_tables()) {
    for (const Record& row : definitions.at(table.name)) {
      for (const std::string& thing : references_of(table, row)) {
        if (!known.contains(thing)) problems.push_back(describe(table, row) + ": there is no " + thing);
      }
    }
  }
}

/// What a time-triggered job lacks, or null.
const char* trigger_gap(const Job& job) {
  if (!job.trigger) return "a trigger";
  if (job.is_virtual()) return "a JobType other than V";
  if (job.type == 'W' && job.trigger->weekdays.empty()) return "trigger_weekly";
  if (job.type == 'M' && job.trigger->month_days.empty()) return "trigger_monthly";
  if (job.type == '9' && job.trigger->dates.empty()) return "trigger_dates";
  return nullptr;
}

void check_jobs(const Catalog& catalog, Problems& problems) {
  std::map<std::string, std::string> owners;
  for (const auto& [name, job] : catalog.jobs) {
    const auto claim = [&, &owner = name](const std::string& thing) {
      const std::string& first = owners.emplace(thing, owner).first->second;
      if (first != owner) problems.push_back(fmt::format("{} and {} share the {}", first, owner, thing));
    };
    claim("queue name " + job.system + "_" + job.file_head());
    for (const Source& source : job.sources) {
      claim("source " + source.name);
      claim("queue name " + job.system + "_" + source.file_head);
      if (source.name != upper_ascii(source.name)) problems.push_back(name + ": a Source must be in upper case");
    }
    if (const char* gap = job.is_timed ? trigger_gap(job) : nullptr) {
      problems.push_back(fmt::format("{}: TimeTrigger is Y, so it needs {}", name, gap));
    }
  }
}

/// Jobs in a cycle would wait for each other, or start each other for ever.
void check_cycles(const Catalog& catalog, Problems& problems) {
  std::map<std::string, std::size_t> waiting;
  std::vector<std::string> free;
  for (const auto& [name, links] : catalog.links) {
    waiting[name] = links.before.size();
    if (links.before.empty()) free.push_back(name);
  }
  while (!free.empty()) {
    const std::string name = std::move(free.back());
    free.pop_back();
    waiting.erase(name);
    for (const std::string& next : catalog.links.at(name).after) {
      if (--waiting[next] == 0) free.push_back(next);
    }
  }
  if (waiting.empty()) return;
  // Each job that is left follows another, so going back from any leads into a cycle.
  std::vector<std::string> path{waiting.begin()->first};
  for (std::set<std::string> seen; seen.insert(path.back()).second;) {
    const std::set<std::string>& before = catalog.links.at(path.back()).before;
    path.push_back(*std::find_if(before.begin(), before.end(), [&](const auto& job) { return waiting.contains(job); }));
  }
  path.erase(path.begin(), std::find(path.begin(), path.end(), path.back()));
  std::reverse(path.begin(), path.end());
  problems.push_back("jobs follow each other in a cycle: " + join(path, " -> "));
}

}

Problems check_definitions(const Definitions& definitions) {
  Problems problems;
  for (const TableSpec& table : definition_tables()) check_rows(table, definitions.at(table.name), problems);
  if (problems.empty()) check_references(definitions, problems);
  if (!problems.empty()) return problems;
  Catalog catalog;
  catalog.load(definitions);
  catalog.link();
  check_jobs(catalog, problems);
  check_cycles(catalog, problems);
  return problems;
}

void refuse(const Problems& problems) {
  if (!problems.empty()) fail(ErrorKind::Invalid, "The definitions are refused:\n{}", join(problems, "\n"));
}

}
