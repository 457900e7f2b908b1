#pragma once

#include <optional>
#include <string>
#include <vector>

#include "connection/session.h"

namespace samovar::database {

/// A result column in JDBC's terms, from which Kettle's rules choose the field.
struct ResultColumn {
  enum class Kind {
    Text,
    TinyInt,
    SmallInt,
    Int,
    BigInt,
    UnsignedBigInt,
    Decimal,
    Float,
    Boolean,
    Date,
    Timestamp,
    Binary,
    Address,
    Other
  };
  std::string name{};
  Kind kind = Kind::Other;
  int precision = 0;  ///< Of a Text, its length, or -1.
  int scale = 0;
};

/// With Kettle's rules for the names too: an empty one is numbered, and a repeated one gets a suffix.
Layout result_layout(const std::vector<ResultColumn>& columns, const Definition& definition);

/// Kettle's Dates keep the microseconds of a timestamp column unseen, and write them back
/// (connection-no-boolean-no-timestamp). Returns them as Timestamps if the column is such a one.
std::optional<Column> precise_dates(const Column& dates);

/// Collects result rows into batches. Every `add` is for the next value of that column. A value that does not fit its
/// field throws a Failure, which no error hop takes.
class ResultBuilder {
 public:
  ResultBuilder(const Session& session, const std::vector<ResultColumn>& columns);

  const Layout& layout() const { return layout_; }
  std::size_t columns() const { return columns_.size(); }
  Type type(std::size_t column) const { return (*layout_)[column].type; }
  std::size_t rows() const { return rows_; }
  /// Whether the batch has that many rows, or enough bytes.
  bool is_full(std::size_t batch_rows) const { return rows_ >= batch_rows || bytes_ >= most_bytes; }

  void add_null(std::size_t column) { columns_[column].append_null(); }
  /// The cell is of the column's type, which is not temporal.
  template <class Cell>
  void add(std::size_t column, const Cell& cell) {
    columns_[column].append_cell(cell);
  }
  void add_bytes(std::size_t column, std::string_view bytes);
  void add_decimal(std::size_t column, const Decimal& value);
  void add_instant(std::size_t column, Timestamp instant);
  /// `wall` counts as a Timestamp does, but on the session's clock.
  void add_wall(std::size_t column, Timestamp wall);
  /// A value of any type, as servers print it.
  void add_text(std::size_t column, std::string_view text);
  [[noreturn]] void fail_value(std::size_t column, std::string_view text) const;

  void end_row() { ++rows_; }
  Batch finish();

 private:
  static constexpr std::size_t most_bytes = std::size_t{2} << 20;
  void add_time(std::size_t column, std::string_view text);

  Layout layout_;
  std::vector<ColumnBuilder> columns_;
  std::vector<std::shared_ptr<const LazyConversion>> precise_;  ///< Null for most columns.
  WallClock clock_;
  bool replaces_;
  std::size_t rows_ = 0;
  std::size_t bytes_ = 0;
};

/// A cursor whose driver fetches a row at a time.
class RowCursor : public Cursor {
 public:
  const Layout& layout() const override { return rows_->layout(); }
  std::optional<Batch> next() override;

 protected:
  explicit RowCursor(QueryOptions options) : options_(options) {}
  /// The driver's constructor calls it. Throws if there is no column, since the statement is no query then.
  void start(const Session& session, const std::vector<ResultColumn>& columns);
  /// Adds the values of the next row. False at the end.
  virtual bool fetch(ResultBuilder& rows) = 0;
  /// Ends the query early, with its effects kept.
  virtual void skip_rest() = 0;

 private:
  QueryOptions options_;
  std::optional<ResultBuilder> rows_;
  std::size_t fetched_ = 0;
  bool ended_ = false;
};

}
