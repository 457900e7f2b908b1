#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace samovar::automation {

using Row = std::vector<std::string>;

/// Rows of text under column names. NULL reads as the empty string.
struct Table {
  std::vector<std::string> columns{};
  std::vector<Row> rows{};
};

/// The value for one `?` of a statement.
struct Argument {
  Argument(std::string value) : text(std::move(value)) {}
  Argument(std::string_view value) : text(value) {}
  Argument(const char* value) : text(value) {}
  Argument(std::int64_t value) : text(std::to_string(value)) {}

  std::string text;
};
using Arguments = std::vector<Argument>;

/// A number that the database gave; 0 for NULL.
std::int64_t to_number(std::string_view text);

/// One connection, for one thread at a time. Statements are prepared once. Failures throw an Io error that never holds
/// the address.
class Database {
 public:
  enum class Kind { Sqlite, Postgresql, Odbc };

  /// `address` is a file, a libpq address or an ODBC connection string.
  Database(Kind kind, const std::string& address);
  /// PostgreSQL for an address that starts with postgresql:// or postgres://, else SQLite.
  static Kind kind_of(std::string_view address);
  ~Database();

  bool is_postgresql() const { return kind_ == Kind::Postgresql; }

  /// Returns the number of rows changed.
  std::int64_t execute(const std::string& sql, const Arguments& arguments = {});
  /// For a statement that gives `width` columns.
  std::vector<Row> rows(std::size_t width, const std::string& sql, const Arguments& arguments = {});
  /// The same, in a form that suits structured bindings.
  template <std::size_t Width>
  std::vector<std::array<std::string, Width>> select(const std::string& sql, const Arguments& arguments = {}) {
    std::vector<std::array<std::string, Width>> result;
    for (Row& row : rows(Width, sql, arguments)) std::move(row.begin(), row.end(), result.emplace_back().begin());
    return result;
  }
  /// The first row's only column, or empty.
  std::string value(const std::string& sql, const Arguments& arguments = {});
  /// Runs "SELECT <columns> <rest>". `columns` is a list of plain names, such as "ETL_System, ETL_Job".
  Table table(std::string_view columns, const std::string& rest, const Arguments& arguments = {});
  /// The names of a table's columns, in lower case; none if ODBC says that there is no such table.
  std::vector<std::string> columns_of(const std::string& table);

  /// PostgreSQL only: a descriptor that turns readable on NOTIFY or a lost connection, and whether a NOTIFY from
  /// another connection has come since the last call.
  int socket() const;
  bool take_notifications();

 private:
  struct State;
  Kind kind_;
  std::unique_ptr<State> state_;
};

/// Rolls back unless committed.
class Transaction {
 public:
  /// A Snapshot only reads, and sees no change that is made meanwhile.
  enum class Mode { Write, Snapshot };

  explicit Transaction(Database& database, Mode mode = Mode::Write);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void commit();

 private:
  Database* database_;
};

}
