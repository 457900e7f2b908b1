#include "automation/definitions/definitions.h"
#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar::automation {
namespace {

using Role = ColumnSpec::Role;

template <class Test>
std::vector<std::string> names_where(const TableSpec& table, const Test& test) {
  std::vector<std::string> names;
  for (const ColumnSpec& column : table.columns) {
    if (test(column)) names.push_back(column.name);
  }
  return names;
}

std::vector<std::string> all_names(const TableSpec& table) {
  return names_where(table, [](const ColumnSpec&) { return true; });
}

std::vector<std::string> key_names(const TableSpec& table) {
  return names_where(table, [](const ColumnSpec& column) { return column.is_key(); });
}

std::vector<Record> select_records(Database& database, const std::vector<std::string>& names, const std::string& rest,
                                   const Arguments& arguments = {}) {
  std::vector<Record> records;
  for (Row& row : database.table(join(names, ", "), rest, arguments).rows) {
    Record& record = records.emplace_back();
    for (std::size_t i = 0; i < names.size(); ++i) record.emplace(names[i], std::move(row[i]));
  }
  return records;
}

/// "A = ?<separator>B = ?", with the record's values added to `arguments`.
std::string equalities(const std::vector<std::string>& names, std::string_view separator, const Record& record,
                       Arguments& arguments) {
  for (const std::string& name : names) arguments.emplace_back(record.at(name));
  return join(names, " = ?" + std::string(separator)) + " = ?";
}

void write_table(Database& database, const TableSpec& table, const std::vector<Record>& old,
                 const std::vector<Record>& wanted, std::vector<std::string>& changes) {
  std::map<std::string, const Record*> missing;
  for (const Record& record : wanted) missing[describe(table, record)] = &record;
  for (const Record& record : old) {
    const std::string name = describe(table, record);
    const auto kept = missing.extract(name);
    Arguments arguments;
    std::string sql = "DELETE FROM " + table.name;
    if (kept) {
      const std::vector<std::string> changed = names_where(table, [&](const ColumnSpec& column) {
        return column.role == Role::Setting && record.at(column.name) != kept.mapped()->at(column.name);
      });
      if (changed.empty()) continue;
      sql = "UPDATE " + table.name + " SET " + equalities(changed, ", ", *kept.mapped(), arguments);
      changes.push_back(fmt::format("changed {} ({})", name, join(changed, ", ")));
    } else {
      changes.push_back("removed " + name);
    }
    sql += " WHERE " + equalities(key_names(table), " AND ", record, arguments);
    database.execute(sql, arguments);
  }
  for (const auto& [name, record] : missing) {
    insert_record(database, table.name, *record);
    changes.push_back("added " + name);
  }
}

}

Definitions read_definitions(Database& database, std::int64_t after_revision) {
  Definitions result;
  for (const TableSpec& table : definition_tables()) {
    std::vector<Record>& records = result[table.name];
    const std::string order = " ORDER BY " + join(key_names(table), ", ");
    if (after_revision < 0) {
      records = select_records(database, all_names(table), "FROM " + table.name + order);
    } else if (table.is_about_jobs()) {
      const char* changed =
          " WHERE (ETL_System, ETL_Job) IN (SELECT ETL_System, ETL_Job FROM ETL_Job WHERE Revision > ?)";
      records = select_records(database, all_names(table), "FROM " + table.name + changed + order, {after_revision});
    }
  }
  return result;
}

std::vector<Record> read_foreign_table(Database& database, const std::string& table,
                                       const std::vector<std::string>& columns) {
  const std::vector<std::string> present = database.columns_of(table);
  std::vector<std::string> shared;
  for (const std::string& name : columns) {
    if (std::count(present.begin(), present.end(), lower_ascii(name)) > 0) shared.push_back(name);
  }
  std::vector<Record> records;
  if (!shared.empty()) records = select_records(database, shared, "FROM " + table);
  for (Record& record : records) {
    for (const std::string& name : columns) record[name] = std::string(strip(record[name]));
  }
  return records;
}

Definitions read_foreign_definitions(Database& database) {
  Definitions result;
  for (const TableSpec& table : definition_tables()) {
    for (Record& record : result[table.name] = read_foreign_table(database, table.name, all_names(table))) {
      for (const ColumnSpec& column : table.columns) {
        if (record[column.name].empty()) record[column.name] = column.fallback;
      }
    }
  }
  return result;
}

void insert_record(Database& database, const std::string& table, const Record& record) {
  std::vector<std::string> names;
  Arguments values;
  for (const auto& [name, value] : record) {
    names.push_back(name);
    values.emplace_back(value);
  }
  const std::vector<std::string> marks(names.size(), "?");
  database.execute(fmt::format("INSERT INTO {} ({}) VALUES ({}) ON CONFLICT DO NOTHING", table, join(names, ", "),
                               join(marks, ", ")),
                   values);
}

std::vector<std::string> write_definitions(Database& database, const Definitions& definitions) {
  const Definitions old = read_definitions(database);
  std::vector<std::string> changes;
  for (const TableSpec& table : definition_tables()) {
    write_table(database, table, old.at(table.name), definitions.at(table.name), changes);
  }
  // A job that was removed and comes back still has its history.
  database.execute(
      "UPDATE ETL_Job SET JobSessionID = (SELECT COALESCE(MAX(JobSessionID), 0) + 1 FROM ETL_Job_Status s"
      " WHERE s.ETL_System = ETL_Job.ETL_System AND s.ETL_Job = ETL_Job.ETL_Job) WHERE JobSessionID = 0");
  return changes;
}

}
