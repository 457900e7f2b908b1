#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "samovar/row_meta.h"

namespace samovar::database {

/// The client library that reaches the server.
enum class Driver { PostgreSql, MySql, Sqlite, Odbc };
/// Whose SQL the server speaks.
enum class Family { PostgreSql, MySql, Sqlite, SqlServer, Oracle, Db2, Teradata, Generic };

/// What a connection's definition says about its SQL. It is known without connecting.
struct Dialect {
  std::string type{};  ///< Kettle's id in upper case, such as MARIADB. Several share a family.
  Family family = Family::Generic;
  Driver driver = Driver::Odbc;
  bool supports_boolean = false;    ///< If not, a Boolean is sent as Y or N.
  bool supports_timestamp = false;  ///< If not, a timestamp column is read as a Date.
  bool quote_all = false;
  bool force_lower = false;
  bool force_upper = false;
  bool preserve_reserved_case = true;
  bool double_dot = false;          ///< SQL Server: two dots stand between schema and table.
  bool strict_big_numbers = false;  ///< Oracle: NUMBER(38) is a BigNumber.
  std::string preferred_schema{};

  /// A column's or table's name as SQL, by Kettle's rules. One that holds a quote is left as it is.
  std::string quote(std::string_view name) const;
  /// Returns a name that came with a row. Throws a Data error if `quote` would let it pass as more than a name.
  std::string_view checked_name(std::string_view name) const;
  /// The quoted name, after the quoted schema or else the preferred one.
  std::string table(std::string_view schema, std::string_view name) const;
  /// A text as an SQL literal, for the steps whose job is to make SQL text.
  std::string literal(std::string_view text) const;

  /// `table` is quoted, here and below.
  std::string truncate_sql(const std::string& table) const;
  /// A query that returns the columns and no row.
  static std::string probe_sql(const std::string& table, const std::string& columns = "*");
  /// One that the server takes only if the column, which is not yet quoted, exists.
  std::string column_probe_sql(const std::string& table, std::string_view column) const;
  /// A query for one new value. Throws an Unsupported error unless `has_sequences()`.
  std::string next_value_sql(const std::string& sequence) const;
  /// The type that CREATE TABLE gives the field.
  std::string column_type(const ValueMeta& field) const;

  bool has_sequences() const;
  bool has_auto_increment() const;
  /// Whether this is PostgreSQL itself through its own library, so that arrays, unnest and COPY can be used.
  bool is_native_postgresql() const { return driver == Driver::PostgreSql && type != "REDSHIFT"; }
};

}
