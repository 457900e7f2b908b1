#pragma once

#include <cassert>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "samovar/row_errors.h"
#include "samovar/row_meta.h"
#include "samovar/value.h"

namespace SAMOVAR_API samovar {

class Column;

/// Turns the text of a lazy column into values. Shared between threads.
class LazyConversion {
 public:
  virtual ~LazyConversion() = default;
  /// The field as it was read.
  virtual const ValueMeta& field() const = 0;
  /// A text that does not convert becomes null and is reported.
  virtual Column convert(const Column& texts, RowErrors& errors) const = 0;
};

/// Says where lazily read rows came from, for the message when one does not convert.
class RowOrigin {
 public:
  virtual ~RowOrigin() = default;
  /// Such as "orders.csv, line 12". Without a row, the file alone.
  virtual std::string describe(std::optional<std::size_t> row) const = 0;
};

/// The values of one field in a batch: immutable, cheap to copy and safe to share between threads.
/// The cell of a null value is all zero bits, so a null Text is empty.
///
/// A lazy column holds text, and converts it once, when a value is first needed. Every member that looks at values
/// does that, and throws if a text is bad; a step with an error hop calls `resolve` first.
class Column {
 public:
  Column() = default;
  /// `validity` has one bit a row, set for a value, or is empty if there is no null. `buffers` holds what cells point
  /// to. ColumnBuilder is the usual way to make a column.
  Column(Type type, std::size_t size, Buffer cells, Buffer validity, std::vector<Buffer> buffers);
  static Column lazy(Column texts, std::shared_ptr<const LazyConversion> conversion,
                     std::shared_ptr<const RowOrigin> origin = {});
  /// `size` times the value, which is null or of that type.
  static Column constant(Type type, const Value& value, std::size_t size);

  Type type() const { return type_; }
  std::size_t size() const { return size_; }

  template <class Cell>
  std::span<const Cell> cells() const {
    assert(sizeof(Cell) == cell_size(type_));
    return {static_cast<const Cell*>(lazy_ ? resolved().cells_ : cells_), size_};
  }
  /// Null if no value is null. Bits past the last row are set.
  const std::uint64_t* validity() const { return lazy_ ? resolved().validity_ : validity_; }
  /// An empty String is not null here; see Conventions::empty_is_null.
  bool is_null(std::size_t row) const {
    const std::uint64_t* bits = validity();
    return bits != nullptr && (bits[row / 64] >> (row % 64) & 1) == 0;
  }
  Value value(std::size_t row) const;
  /// The buffers that the cells point into.
  std::span<const Buffer> buffers() const;

  /// Shares the cells and keeps a lazy column lazy.
  Column slice(std::size_t first, std::size_t count) const;
  /// The same cells under another type that has the same kind of cell.
  Column retyped(Type type) const;

  bool is_lazy() const { return lazy_ != nullptr; }
  /// A column that is not lazy. Bad texts become null and are reported.
  Column resolve(RowErrors& errors) const;
  /// What is held: the texts of a lazy column, else the column itself. Kernels that only move values work on this.
  const Column& stored() const;
  /// The counterpart: a column like this one, lazy or not, around other stored cells.
  Column with_stored(Column stored) const;
  /// Null unless the column is lazy.
  const LazyConversion* lazy_conversion() const;
  /// Adds every buffer that the column keeps alive, without converting it.
  void list_memory(std::vector<const Buffer*>& buffers) const;

 private:
  struct Storage;
  struct Lazy;
  const Column& resolved() const;

  Type type_ = Type::None;
  std::size_t size_ = 0;
  const void* cells_ = nullptr;
  const std::uint64_t* validity_ = nullptr;
  std::shared_ptr<const Storage> storage_;
  std::shared_ptr<Lazy> lazy_;
};

/// Makes a column, either by filling `cells()` for a known number of rows or by appending.
class ColumnBuilder {
 public:
  /// Starts with `size` cells. Each must be written or set null before `finish`.
  explicit ColumnBuilder(Type type, std::size_t size = 0);
  ColumnBuilder(ColumnBuilder&&) noexcept;
  ColumnBuilder& operator=(ColumnBuilder&&) noexcept;
  ~ColumnBuilder();

  Type type() const { return type_; }
  std::size_t size() const { return size_; }
  /// Added cells are unset. Growing may move the cells.
  void resize(std::size_t size) {
    if (size > capacity_) grow(size);
    size_ = size;
  }

  template <class Cell>
  std::span<Cell> cells() {
    assert(sizeof(Cell) == cell_size(type_));
    return {reinterpret_cast<Cell*>(cells_.data()), size_};
  }
  void set_null(std::size_t row) {
    if (validity_.data() == nullptr) start_validity();
    reinterpret_cast<std::uint64_t*>(validity_.data())[row / 64] &= ~(std::uint64_t{1} << (row % 64));
  }
  /// Makes null each row that is null in `other`, which has the same size.
  void inherit_nulls(const Column& other);
  /// Where the bytes of new Text and DecimalCell values go.
  Arena& arena() { return arena_; }
  /// Lets cells point into the same bytes as those of `other`.
  void share_buffers(const Column& other);

  template <class Cell>
  void append_cell(const Cell& cell) {
    resize(size_ + 1);
    cells<Cell>().back() = cell;
  }
  void append_text(std::string_view bytes) { append_cell(arena_.text(bytes)); }
  void append_null() {
    resize(size_ + 1);
    set_null(size_ - 1);
  }
  /// Throws unless the value is null or has the column's type.
  void append(const Value& value);
  /// Copies one value, with its bytes, from a column of the same type.
  void append_from(const Column& other, std::size_t row);

  /// Leaves the builder empty and ready for more.
  Column finish();

 private:
  void grow(std::size_t size);
  void start_validity();

  Type type_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
  Buffer cells_;
  Buffer validity_;
  Arena arena_;
};

}
