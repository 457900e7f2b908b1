#include "samovar/column.h"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "batch/validity.h"

namespace samovar {

struct Column::Storage {
  Buffer cells;
  Buffer validity;
  std::vector<Buffer> buffers;
};

struct Column::Lazy {
  /// Converts on the first call, from whichever thread that is.
  const Lazy& converted() {
    if (is_converted.load(std::memory_order_acquire)) return *this;
    const std::lock_guard lock(mutex);
    if (is_converted) return *this;
    RowErrors found;
    values = conversion->convert(texts, found);
    for (RowError& error : found.list()) {
      const auto row = first_row ? std::optional(*first_row + error.row) : std::nullopt;
      if (origin) error.message = origin->describe(row) + ": " + error.message;
    }
    errors = std::move(found);
    is_converted.store(true, std::memory_order_release);
    return *this;
  }

  Column texts;
  std::shared_ptr<const LazyConversion> conversion;
  std::shared_ptr<const RowOrigin> origin;
  std::optional<std::size_t> first_row = 0;  ///< In the origin; unknown once the rows have been rearranged.

  std::mutex mutex;
  std::atomic<bool> is_converted{false};
  Column values;
  RowErrors errors;
};

Column::Column(Type type, std::size_t size, Buffer cells, Buffer validity, std::vector<Buffer> buffers)
    : type_(type),
      size_(size),
      cells_(cells.data()),
      validity_(validity::bits(validity)),
      storage_(std::make_shared<const Storage>(Storage{std::move(cells), std::move(validity), std::move(buffers)})) {}

Column Column::lazy(Column texts, std::shared_ptr<const LazyConversion> conversion,
                    std::shared_ptr<const RowOrigin> origin) {
  Column column;
  column.type_ = conversion->field().type;
  column.size_ = texts.size();
  column.lazy_ = std::make_shared<Lazy>();
  column.lazy_->texts = std::move(texts);
  column.lazy_->conversion = std::move(conversion);
  column.lazy_->origin = std::move(origin);
  return column;
}

Column Column::constant(Type type, const Value& value, std::size_t size) {
  if (value.is_null()) {
    Buffer cells(size * cell_size(type));
    std::memset(cells.data(), 0, cells.size());
    Buffer bits(validity::bytes(size));
    std::memset(bits.data(), 0, bits.size());
    if (size % 64 != 0) validity::bits(bits)[size / 64] = ~std::uint64_t{0} << (size % 64);
    return {type, size, std::move(cells), std::move(bits), {}};
  }
  ColumnBuilder builder(type);
  builder.append(value);
  with_cell(type, [&]<class Cell>(Cell /*kind*/) {
    const Cell cell = builder.cells<Cell>()[0];
    builder.resize(size);
    std::fill_n(builder.cells<Cell>().data(), size, cell);
  });
  return builder.finish();
}

Value Column::value(std::size_t row) const {
  if (is_null(row)) return {};
  switch (type_) {
    case Type::None: return {};
    case Type::Integer: return cells<std::int64_t>()[row];
    case Type::Date: return Value::of_date(cells<std::int64_t>()[row]);
    case Type::Number: return cells<double>()[row];
    case Type::Boolean: return cells<bool>()[row];
    case Type::BigNumber: return Decimal(cells<DecimalCell>()[row]);
    case Type::Timestamp: return cells<Timestamp>()[row];
    default: return Value::of_bytes(type_, std::string(cells<Text>()[row].view()));
  }
}

std::span<const Buffer> Column::buffers() const {
  if (lazy_) return resolved().buffers();
  return storage_ ? storage_->buffers : std::span<const Buffer>();
}

Column Column::slice(std::size_t first, std::size_t count) const {
  assert(first + count <= size_);
  if (count == size_) return *this;
  if (lazy_) {
    Column part = with_stored(lazy_->texts.slice(first, count));
    if (lazy_->first_row) part.lazy_->first_row = *lazy_->first_row + first;
    return part;
  }
  Column part = *this;
  part.size_ = count;
  part.cells_ = static_cast<const char*>(cells_) + first * cell_size(type_);
  part.validity_ = nullptr;
  if (validity_ == nullptr) return part;

  Buffer bits(validity::bytes(count));
  const std::size_t shift = first % 64;
  std::uint64_t all = ~std::uint64_t{0};
  for (std::size_t word = 0, from = first / 64; word < validity::words(count); ++word, ++from) {
    std::uint64_t moved = validity_[from] >> shift;
    if (shift != 0 && from + 1 < validity::words(size_)) moved |= validity_[from + 1] << (64 - shift);
    if (word == count / 64) moved |= ~std::uint64_t{0} << (count % 64);
    all &= validity::bits(bits)[word] = moved;
  }
  if (~all != 0) {
    part.validity_ = validity::bits(bits);
    part.storage_ = std::make_shared<const Storage>(Storage{storage_->cells, std::move(bits), storage_->buffers});
  }
  return part;
}

Column Column::retyped(Type type) const {
  assert(cell_size(type) == cell_size(type_));
  Column column = lazy_ ? resolved() : *this;
  column.type_ = type;
  return column;
}

Column Column::resolve(RowErrors& errors) const {
  if (!lazy_) return *this;
  const Lazy& lazy = lazy_->converted();
  for (const RowError& error : lazy.errors.list()) errors.add(error);
  return lazy.values;
}

const Column& Column::resolved() const {
  const Lazy& lazy = lazy_->converted();
  lazy.errors.throw_first();
  return lazy.values;
}

const Column& Column::stored() const { return lazy_ ? lazy_->texts : *this; }

Column Column::with_stored(Column stored) const {
  if (!lazy_) return stored;
  Column column = lazy(std::move(stored), lazy_->conversion, lazy_->origin);
  column.lazy_->first_row.reset();
  return column;
}

const LazyConversion* Column::lazy_conversion() const { return lazy_ ? lazy_->conversion.get() : nullptr; }

void Column::list_memory(std::vector<const Buffer*>& buffers) const {
  if (lazy_) {
    lazy_->texts.list_memory(buffers);
    if (lazy_->is_converted) lazy_->values.list_memory(buffers);
  } else if (storage_) {
    buffers.push_back(&storage_->cells);
    buffers.push_back(&storage_->validity);
    for (const Buffer& buffer : storage_->buffers) buffers.push_back(&buffer);
  }
}

}
