#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "connection/dialect.h"

/// Reads SQL just far enough to tell code from strings, quoted names and comments.
namespace samovar::database {

/// The text around the ? marks, so one piece more than there are marks. A semicolon at the end is dropped, with what
/// comments follow it. On PostgreSQL, ?? is the operator ?.
std::vector<std::string> split_at_marks(std::string_view sql, Family family);

/// Kettle's scripts know nothing of dollar quotes (exec-sql-script-dollar-quotes).
enum class DollarQuotes { Protect, Ignore };
/// The statements between semicolons, trimmed and without comments other than hints. Empty ones are left out.
std::vector<std::string> split_script(std::string_view script, Family family, DollarQuotes dollar_quotes);

/// With plain SQL for the JDBC escapes that the server does not know, such as {d '2024-02-29'} on PostgreSQL.
std::string without_escapes(std::string_view sql, Family family);

/// In lower case, after any comments and opening brackets.
std::string first_word(std::string_view sql, Family family);
/// Whether it is a query, INSERT, UPDATE or the like, which gives one result and may run in a transaction.
bool is_data_statement(std::string_view sql, Family family);

}
