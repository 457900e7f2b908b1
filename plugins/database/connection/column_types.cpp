#include <fmt/core.h>

#include "connection/dialect.h"

// The column types that Kettle's CREATE TABLE statements have.
namespace samovar::database {
namespace {

/// Kettle's length for a text without a limit.
constexpr int unlimited = 9'999'999;

std::string sized(std::string_view type, int length, int precision = 0) {
  return precision > 0 ? fmt::format("{}({}, {})", type, length, precision) : fmt::format("{}({})", type, length);
}

std::string postgresql_number(int length, int precision) {
  if (length <= 0) return "DOUBLE PRECISION";
  if (precision > 0 || length > 18) return fmt::format("NUMERIC({}, {})", length + precision, precision);
  if (length > 9) return "BIGINT";
  return length < 5 ? "SMALLINT" : "INTEGER";
}

std::string teradata_number(int length, int precision) {
  if (length <= 0) return "DOUBLE PRECISION";
  if (precision > 0 || length > 9) return fmt::format("DECIMAL({}, {})", length, precision);
  if (length > 5) return "INTEGER";
  return length < 3 ? "BYTEINT" : "SMALLINT";
}

std::string whole_number(int length) {
  if (length > 18) return sized("DECIMAL", length);
  return length > 9 ? "BIGINT" : "INT";
}

std::string number_type(Family family, const ValueMeta& field) {
  const int length = field.length;
  const int precision = field.type == Type::Integer ? 0 : field.precision;
  if (field.type == Type::Integer && (family == Family::Oracle || family == Family::Db2)) return "INTEGER";
  switch (family) {
    case Family::MySql:
      if (precision == 0) return whole_number(length);
      return length > 15 ? sized("DECIMAL", length, precision) : "DOUBLE";
    case Family::SqlServer:
      if (precision == 0) return whole_number(length);
      return precision > 0 && length > 0 ? sized("DECIMAL", length, precision) : "FLOAT(53)";
    case Family::Sqlite: return precision != 0 || length < 0 || length > 18 ? "NUMERIC" : "INTEGER";
    case Family::Oracle: return length > 0 ? sized("NUMBER", length, precision) : "NUMBER";
    case Family::Db2: return length > 0 ? sized("DECIMAL", length, precision) : "FLOAT";
    case Family::Teradata: return teradata_number(length, precision);
    default: return postgresql_number(length, precision);
  }
}

std::string mysql_text(int length) {
  if (length <= 0) return "TINYTEXT";
  if (length < 256) return sized(length == 1 ? "CHAR" : "VARCHAR", length);
  if (length < 65'536) return "TEXT";
  return length < 16'777'216 ? "MEDIUMTEXT" : "LONGTEXT";
}

std::string text_type(Family family, int length) {
  const auto varying = [&](std::string_view type, int usual, int most, const char* large) {
    return length > most ? large : sized(type, length > 0 ? length : usual);
  };
  switch (family) {
    case Family::MySql: return mysql_text(length);
    case Family::Sqlite: return length >= unlimited ? "BLOB" : "TEXT";
    case Family::SqlServer: return varying("VARCHAR", 100, 7'999, "TEXT");
    case Family::Oracle: return length == 1 ? "CHAR(1)" : varying("VARCHAR2", 2'000, 2'000, "CLOB");
    case Family::Db2: return varying("VARCHAR", 32'672, 32'672, "CLOB");
    case Family::Teradata: return varying("VARCHAR", 64'000, 64'000, "CLOB");
    default: return length < 1 || length >= unlimited ? "TEXT" : sized("VARCHAR", length);
  }
}

std::string binary_type(Family family) {
  switch (family) {
    case Family::PostgreSql: return "BYTEA";
    case Family::MySql: return "LONGBLOB";
    case Family::SqlServer: return "VARBINARY(MAX)";
    default: return "BLOB";
  }
}

}

std::string Dialect::column_type(const ValueMeta& field) const {
  if (is_numeric(field.type)) return number_type(family, field);
  if (field.type == Type::Binary) return binary_type(family);
  if (is_temporal(field.type)) {
    if (family == Family::Oracle) return field.type == Type::Timestamp && supports_timestamp ? "TIMESTAMP" : "DATE";
    return family == Family::MySql || family == Family::SqlServer || family == Family::Sqlite ? "DATETIME"
                                                                                              : "TIMESTAMP";
  }
  if (field.type != Type::Boolean) return text_type(family, field.length);
  if (supports_boolean && family == Family::SqlServer) return "BIT";
  return supports_boolean && (family == Family::PostgreSql || family == Family::MySql) ? "BOOLEAN" : "CHAR(1)";
}

}
