#pragma once

#include <optional>
#include <string>
#include <vector>

#include "connection/connection.h"

namespace samovar::database {

/// What the catalogue says about how a column stores and compares values.
struct ColumnShape {
  enum class Kind {
    Other,         ///< Also a column whose values the server derives.
    ExactNumber,   ///< It stores a whole number as it is, or refuses it.
    ExactText,     ///< Equal texts differ in trailing spaces at most.
    CollatedText,  ///< Equal texts may also differ in case, accents and signs.
    Day,
    Time
  };
  std::string name;
  std::string sql_type;
  Kind kind = Kind::Other;
  bool counter = false;  ///< Null or 0 is stored as the next number.
  bool unique = true;    ///< A unique or exclusion constraint may depend on it.
};

/// Without columns, and not plain, unless the server is PostgreSQL or MySQL behind its own driver.
struct TableShape {
  bool plain = false;       ///< See TableFacts; it is transactional too.
  bool repeatable = false;  ///< See TableFacts.
  bool defers = false;      ///< See TableFacts.
  std::vector<ColumnShape> columns;

  /// Null unless exactly one column can be meant.
  const ColumnShape* find(std::string_view column) const;
};

/// A table on a connection, which outlives it.
class Table {
 public:
  /// The name is quoted.
  Table(Connection& connection, std::string name) : connection_(connection), name_(std::move(name)) {}

  Connection& connection() const { return connection_; }
  const Dialect& dialect() const { return connection_.dialect(); }
  const std::string& name() const { return name_; }
  /// Asks the server for all its columns.
  Layout describe() const { return connection_.describe(Dialect::probe_sql(name_)); }
  /// Asks the server the first time.
  const TableShape& shape();

 private:
  Connection& connection_;
  std::string name_;
  std::optional<TableShape> shape_;
};

/// A column's name as a file gives it, without its quotes.
std::string_view bare_name(std::string_view column);
bool is_same_column(std::string_view a, std::string_view b);

}
