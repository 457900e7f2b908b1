#pragma once

#include <vector>

#include "samovar/column.h"

namespace SAMOVAR_API samovar {

/// Some rows of a stream, as one column for each field. Immutable; copying it moves no data.
class Batch {
 public:
  Batch() = default;
  /// Throws unless the columns fit the layout and have `rows` rows. Rows may have no fields.
  Batch(Layout layout, std::vector<Column> columns, std::size_t rows);

  const Layout& layout() const { return layout_; }
  const RowMeta& fields() const { return *layout_; }
  std::size_t rows() const { return rows_; }
  bool empty() const { return rows_ == 0; }
  const Column& column(std::size_t index) const { return columns_[index]; }
  const std::vector<Column>& columns() const { return columns_; }

  Row row(std::size_t index) const;
  Batch slice(std::size_t first, std::size_t count) const;
  /// These columns followed by `added`, under a layout that has them all.
  Batch extended(Layout layout, const std::vector<Column>& added) const;
  /// The size of all the buffers that the batch keeps alive, each counted once.
  std::size_t memory() const;

 private:
  Layout layout_;
  std::vector<Column> columns_;
  std::size_t rows_ = 0;
};

/// Collects rows into a batch.
class BatchBuilder {
 public:
  explicit BatchBuilder(Layout layout);

  const Layout& layout() const { return layout_; }
  std::size_t rows() const { return rows_; }
  /// Throws, and adds nothing, unless there is a value for each field that is null or of the field's type.
  void append(const Row& row);
  /// The faster way: append to every column, then end the row.
  ColumnBuilder& column(std::size_t index) { return columns_[index]; }
  void end_row() { ++rows_; }

  /// Leaves the builder empty and ready for more.
  Batch finish();

 private:
  Layout layout_;
  std::vector<ColumnBuilder> columns_;
  std::size_t rows_ = 0;
};

}
