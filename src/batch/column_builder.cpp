#include <algorithm>
#include <utility>

#include "batch/validity.h"
#include "samovar/column.h"
#include "samovar/error.h"

namespace samovar {

ColumnBuilder::ColumnBuilder(Type type, std::size_t size) : type_(type) { resize(size); }
ColumnBuilder::ColumnBuilder(ColumnBuilder&&) noexcept = default;
ColumnBuilder& ColumnBuilder::operator=(ColumnBuilder&&) noexcept = default;
ColumnBuilder::~ColumnBuilder() = default;

void ColumnBuilder::grow(std::size_t size) {
  capacity_ = size_ == 0 ? size : std::max({size, 2 * capacity_, std::size_t{32}});
  const Buffer old_cells = std::exchange(cells_, Buffer(capacity_ * cell_size(type_)));
  std::copy_n(old_cells.data(), size_ * cell_size(type_), cells_.data());
  if (validity_.data() == nullptr) return;
  const Buffer old_validity = std::exchange(validity_, validity::all_set(capacity_));
  std::copy_n(old_validity.data(), validity::bytes(size_), validity_.data());
}

void ColumnBuilder::start_validity() { validity_ = validity::all_set(capacity_); }

void ColumnBuilder::inherit_nulls(const Column& other) {
  assert(other.size() == size_);
  const std::uint64_t* theirs = other.validity();
  if (theirs == nullptr) return;
  if (validity_.data() == nullptr) start_validity();
  std::uint64_t* ours = validity::bits(validity_);
  for (std::size_t word = 0; word < validity::words(size_); ++word) ours[word] &= theirs[word];
}

void ColumnBuilder::share_buffers(const Column& other) {
  for (const Buffer& buffer : other.buffers()) arena_.pin(buffer);
}

void ColumnBuilder::append(const Value& value) {
  if (value.is_null()) return append_null();
  if (value.type() != type_) {
    fail(ErrorKind::Data, "a value of type {} does not fit a field of type {}", type_name(value.type()),
         type_name(type_));
  }
  switch (type_) {
    case Type::Integer: return append_cell(value.integer());
    case Type::Date: return append_cell(value.date());
    case Type::Number: return append_cell(value.number());
    case Type::Boolean: return append_cell(value.boolean());
    case Type::BigNumber: return append_cell(value.decimal().to_cell(arena_));
    case Type::Timestamp: return append_cell(value.timestamp());
    default: return append_text(value.text());
  }
}

void ColumnBuilder::append_from(const Column& other, std::size_t row) {
  if (other.is_null(row)) return append_null();
  with_cell(type_, [&]<class Cell>(Cell cell) {
    cell = other.cells<Cell>()[row];
    if constexpr (PointingCell<Cell>) {
      if (!cell.is_inline()) cell.relocate(arena_.copy(cell.external()).data());
    }
    append_cell(cell);
  });
}

Column ColumnBuilder::finish() {
  std::uint64_t* bits = validity::bits(validity_);
  // Rows that `resize` cut off may have been null.
  if (bits != nullptr && size_ % 64 != 0) bits[size_ / 64] |= ~std::uint64_t{0} << (size_ % 64);
  bool has_null = false;
  with_cell(type_, [&]<class Cell>(Cell zero) {
    validity::for_each_null(bits, size_, [&, all = cells<Cell>()](std::size_t row) {
      all[row] = zero;
      has_null = true;
    });
  });
  if (!has_null) validity_ = {};
  capacity_ = 0;
  return {type_, std::exchange(size_, 0), std::exchange(cells_, {}), std::exchange(validity_, {}), arena_.release()};
}

}
