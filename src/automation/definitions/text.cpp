#include <yaml-cpp/yaml.h>

#include <set>

#include "automation/definitions/definitions.h"
#include "samovar/error.h"
#include "samovar/sdk/encoding.h"
#include "samovar/sdk/strings.h"

namespace samovar::automation {
namespace {

using Role = ColumnSpec::Role;
using Place = TableSpec::Place;

/// Aliases let a small file stand for very many rows.
constexpr std::size_t most_rows = 2'000'000;

/// The key under which a map gives a shorthand of several columns.
std::string shorthand_key(const TableSpec& table) {
  return table.shorthand.size() == 2 ? "job" : table.shorthand.size() == 3 ? "date" : "";
}

const TableSpec* find_section(const std::string& section, bool at_top) {
  for (const TableSpec& table : definition_tables()) {
    if (table.section == section && (table.place == Place::Top) == at_top) return &table;
  }
  return nullptr;
}

/// Whether the file may give the column under its own name.
bool is_written(const TableSpec& table, const ColumnSpec& column) {
  if (column.role == Role::State || column.role == Role::Position) return false;
  return !(column.is_key() &&
           (table.shorthand.size() > 1 || (table.is_about_jobs() && column.name.starts_with("ETL_"))));
}

class Parser {
 public:
  Parser(Definitions& result, Problems& problems) : result_(result), problems_(problems) {}

  void read_file(const YAML::Node& root) {
    if (!root.IsMap()) return complain(root, "expected sections such as systems: and jobs:");
    for (const auto& entry : root) {
      const TableSpec* table = find_section(entry.first.Scalar(), true);
      if (table != nullptr) read_section(*table, entry.second, {});
      if (table == nullptr) complain(entry.first, "there is no section " + quote(entry.first.Scalar()));
    }
  }

 private:
  void complain(const YAML::Node& node, const std::string& problem) {
    problems_.push_back(fmt::format("line {}: {}", std::max(node.Mark().line, 0) + 1, problem));
  }

  void read_section(const TableSpec& table, const YAML::Node& node, const Record& owner) {
    if (table.place == Place::JobEntry) return read_entry(table, node, owner, 1);
    if (!node.IsSequence() && !node.IsNull()) return complain(node, table.section + " must be a list");
    int position = 0;
    for (const YAML::Node& entry : node) read_entry(table, entry, owner, ++position);
  }

  void read_entry(const TableSpec& table, const YAML::Node& node, Record record, int position) {
    if (++rows_ > most_rows) throw YAML::Exception(node.Mark(), fmt::format("more than {} rows", most_rows));
    std::map<const TableSpec*, YAML::Node> parts;
    if (node.IsScalar() && !table.shorthand.empty()) {
      read_shorthand(table, node, record);
    } else if (node.IsMap()) {
      read_map(table, node, record, parts);
    } else {
      return complain(node, "expected names and values for " + table.section);
    }
    for (const ColumnSpec& column : table.columns) {
      const bool is_implied = parts.contains(find_section(std::string(column.implied_by), false));
      const std::string fallback = column.role == Role::Position ? std::to_string(position) : column.fallback;
      record.emplace(column.name, is_implied ? "Y" : fallback);
    }
    for (const auto& [part, content] : parts) {
      read_section(*part, content, {{"ETL_System", record["ETL_System"]}, {"ETL_Job", record["ETL_Job"]}});
    }
    result_[table.name].push_back(std::move(record));
  }

  void read_map(const TableSpec& table, const YAML::Node& node, Record& record,
                std::map<const TableSpec*, YAML::Node>& parts) {
    std::set<std::string> seen;
    for (const auto& entry : node) {
      const std::string& key = entry.first.Scalar();
      const auto is_column = [&](const ColumnSpec& column) { return column.name == key && is_written(table, column); };
      if (!seen.insert(key).second) {
        complain(entry.first, quote(key) + " is given twice");
      } else if (const TableSpec* part = table.section == "jobs" ? find_section(key, false) : nullptr) {
        parts.emplace(part, entry.second);
      } else if (!entry.second.IsScalar()) {
        complain(entry.first, quote(key) + " needs a single value");
      } else if (!key.empty() && key == shorthand_key(table)) {
        read_shorthand(table, entry.second, record);
      } else if (std::any_of(table.columns.begin(), table.columns.end(), is_column)) {
        record[key] = entry.second.Scalar();
      } else {
        complain(entry.first, fmt::format("{} has no setting {}", table.section, quote(key)));
      }
    }
  }

  void read_shorthand(const TableSpec& table, const YAML::Node& node, Record& record) {
    const std::vector<std::string>& names = table.shorthand;
    const std::string& text = node.Scalar();
    if (names.size() == 1) {
      record[names[0]] = text;
    } else if (names.size() == 2) {
      const std::size_t dot = text.find('.');
      if (dot == std::string::npos) return complain(node, quote(text) + " is not a job; expected SYS.JOB");
      record[names[0]] = text.substr(0, dot);
      record[names[1]] = text.substr(dot + 1);
    } else {
      const std::optional<Day> day = parse_day(text);
      if (!day) return complain(node, quote(text) + " is not a date; expected YYYY-MM-DD");
      const CivilDate date = civil_date(*day);
      record[names[0]] = std::to_string(date.year);
      record[names[1]] = std::to_string(date.month);
      record[names[2]] = std::to_string(date.day);
    }
  }

  Definitions& result_;
  Problems& problems_;
  std::size_t rows_ = 0;
};

class Writer {
 public:
  explicit Writer(const Definitions& definitions) {
    for (const TableSpec& table : definition_tables()) {
      for (const Record& record : definitions.at(table.name)) {
        rows_[{table.place == Place::Top ? "" : job_of(record), table.section}].push_back(&record);
      }
    }
  }

  std::string text() {
    out_ << YAML::BeginMap;
    write_sections("");
    out_ << YAML::EndMap;
    return std::string(out_.c_str()) + "\n";
  }

 private:
  void write_sections(const std::string& job) {
    for (const TableSpec& table : definition_tables()) {
      const auto found = rows_.find({job, table.section});
      if (found == rows_.end()) continue;
      out_ << YAML::Key << table.section << YAML::Value;
      if (table.place != Place::JobEntry) out_ << YAML::BeginSeq;
      for (const Record* record : found->second) write_entry(table, *record);
      if (table.place != Place::JobEntry) out_ << YAML::EndSeq;
    }
  }

  void write_entry(const TableSpec& table, const Record& record) {
    const bool is_job = table.section == "jobs";
    std::vector<std::pair<std::string, std::string>> pairs;
    if (table.shorthand.size() > 1) pairs.emplace_back(shorthand_key(table), shorthand_of(table, record));
    for (const ColumnSpec& column : table.columns) {
      const bool is_implied = is_job && rows_.contains({job_of(record), std::string(column.implied_by)});
      const bool is_shorthand = table.shorthand.size() == 1 && table.shorthand[0] == column.name;
      const std::string& value = record.at(column.name);
      if (is_written(table, column) && (is_shorthand || value != (is_implied ? "Y" : column.fallback))) {
        pairs.emplace_back(column.name, value);
      }
    }
    if (!is_job && !table.shorthand.empty() && pairs.size() == 1) {
      out_ << pairs[0].second;
      return;
    }
    out_ << (is_job ? YAML::Block : YAML::Flow) << YAML::BeginMap;
    for (const auto& [key, value] : pairs) out_ << YAML::Key << key << YAML::Value << value;
    if (is_job) write_sections(job_of(record));
    out_ << YAML::EndMap;
  }

  /// By job and section.
  std::map<std::pair<std::string, std::string>, std::vector<const Record*>> rows_;
  YAML::Emitter out_;
};

}

Definitions parse_definitions(const std::string& text, Problems& problems) {
  Definitions result;
  for (const TableSpec& table : definition_tables()) result[table.name];
  try {
    const std::vector<YAML::Node> documents = YAML::LoadAll(text);
    if (valid_utf8_size(text) != text.size() || documents.size() != 1) {
      problems.emplace_back("expected one YAML document in UTF-8");
    } else {
      Parser(result, problems).read_file(documents[0]);
    }
  } catch (const YAML::Exception& error) {
    problems.push_back(fmt::format("line {}: {}", error.mark.line + 1, error.msg));
  }
  return result;
}

std::string format_definitions(const Definitions& definitions) { return Writer(definitions).text(); }

}
