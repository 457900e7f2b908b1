#pragma once

#include <string>
#include <vector>

#include "automation/database.h"
#include "automation/definitions/tables.h"

namespace samovar::automation {

using Problems = std::vector<std::string>;

/// Reads the YAML file. Every table and column is present in the result, with fallbacks for what was left out.
Definitions parse_definitions(const std::string& text, Problems& problems);
/// Leaves out state, and values that equal their fallbacks.
std::string format_definitions(const Definitions& definitions);

/// Bad values, repeated rows, names of things that do not exist, cycles, and triggers that could not fire rightly.
Problems check_definitions(const Definitions& definitions);
/// Throws an Invalid error that lists the problems, if there are any.
void refuse(const Problems& problems);

/// Sorted by key. With `after_revision`, only the rows of the jobs that have changed since.
Definitions read_definitions(Database& database, std::int64_t after_revision = -1);
/// From a repository of the original product, whose tables and columns may differ a little and whose text is padded.
Definitions read_foreign_definitions(Database& database);
/// The named columns of one of its tables, with the empty text for those it lacks. No rows if it lacks the table.
std::vector<Record> read_foreign_table(Database& database, const std::string& table,
                                       const std::vector<std::string>& columns);
void insert_record(Database& database, const std::string& table, const Record& record);
/// Makes the tables hold `definitions`. Rows that stay keep their state. Returns a line for each row that changed.
std::vector<std::string> write_definitions(Database& database, const Definitions& definitions);

}
