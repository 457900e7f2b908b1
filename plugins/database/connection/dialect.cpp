#include "connection/dialect.h"

#include <algorithm>

#include "connection/reserved_words.h"
#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar::database {
namespace {

char quote_mark(Family family) { return family == Family::MySql ? '`' : '"'; }

std::string upper_ascii(std::string text) {
  for (char& letter : text) letter = letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
  return text;
}

bool is_name_letter(char letter) {
  return static_cast<unsigned char>(letter) >= 0x80 || std::isalnum(letter) != 0 || letter == '_' || letter == '$';
}

/// After Kettle's signs come those that it would send bare, to end the name or the statement.
bool needs_quotes(std::string_view name, Family family) {
  return name.find_first_of(" ./-+,*(){}[]%@?;'\"`\\\t\n\r\f\v") != std::string_view::npos ||
         (family == Family::MySql && name.find('#') != std::string_view::npos);
}

}

std::string Dialect::quote(std::string_view name) const {
  std::string text(name);
  if (force_lower || force_upper) text = force_lower ? lower_ascii(text) : upper_ascii(text);
  const char mark = quote_mark(family);
  if (text.empty() || text.find(mark) != std::string::npos) return text;
  const bool reserved = is_reserved(text, family);
  if (reserved && !preserve_reserved_case) text = family == Family::PostgreSql ? lower_ascii(text) : upper_ascii(text);
  return reserved || quote_all || needs_quotes(text, family) ? mark + text + mark : text;
}

std::string_view Dialect::checked_name(std::string_view name) const {
  const char mark = quote_mark(family);
  const bool sent_as_is = name.find(mark) != std::string_view::npos || !needs_quotes(name, family);
  bool quoted = false;
  bool sound = !name.empty() && name.find('\0') == std::string_view::npos;
  for (const char letter : name) {
    quoted = quoted != (letter == mark);
    sound = sound && (!sent_as_is || quoted || letter == mark || letter == '.' || is_name_letter(letter) ||
                      (letter == '#' && family != Family::MySql));
  }
  if (!sound || quoted) fail(ErrorKind::Data, "{} is not the name of a table or column", samovar::quote(name));
  return name;
}

std::string Dialect::table(std::string_view schema, std::string_view name) const {
  if (schema.empty()) schema = preferred_schema;
  return schema.empty() ? quote(name) : quote(schema) + (double_dot ? ".." : ".") + quote(name);
}

std::string Dialect::literal(std::string_view text) const {
  const bool escapes = family == Family::PostgreSql || family == Family::MySql;
  std::string sql = family == Family::PostgreSql ? "E'" : "'";
  for (const char letter : text) {
    if (escapes && (letter == '\n' || letter == '\r')) {
      sql += letter == '\n' ? "\\n" : "\\r";
      continue;
    }
    if (letter == '\'' || (escapes && letter == '\\')) sql += letter;  // safer-exec-sql-quoted-backslash
    sql += letter;
  }
  return sql + '\'';
}

std::string Dialect::truncate_sql(const std::string& table) const {
  if (family == Family::Db2) return "ALTER TABLE " + table + " ACTIVATE NOT LOGGED INITIALLY WITH EMPTY TABLE";
  const bool deletes = family == Family::Sqlite || family == Family::Teradata || family == Family::Generic;
  return (deletes ? "DELETE FROM " : "TRUNCATE TABLE ") + table;
}

std::string Dialect::probe_sql(const std::string& table, const std::string& columns) {
  return "SELECT " + columns + " FROM " + table + " WHERE 1=0";
}

std::string Dialect::column_probe_sql(const std::string& table, std::string_view column) const {
  // Alone, the name might be taken for a number, a function or a string.
  return probe_sql(table + " probed", "probed." + quote(column));
}

std::string Dialect::next_value_sql(const std::string& sequence) const {
  if (!has_sequences()) fail(ErrorKind::Unsupported, "a connection of type {} has no sequences", type);
  if (family == Family::PostgreSql) return "SELECT nextval(" + literal(sequence) + ")";
  if (family == Family::Oracle) return "SELECT " + sequence + ".nextval FROM dual";
  return "SELECT NEXT VALUE FOR " + sequence + (family == Family::Db2 ? " FROM SYSIBM.SYSDUMMY1" : "");
}

bool Dialect::has_sequences() const {
  return family == Family::PostgreSql || family == Family::Oracle || family == Family::Db2 ||
         family == Family::SqlServer;
}

bool Dialect::has_auto_increment() const { return family != Family::Oracle && family != Family::Teradata; }

}
