#include <array>
#include <cstring>
#include <functional>
#include <system_error>
#include <utility>

#include "capi/arrow.h"
#include "samovar/sdk/calendar.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

/// Releases one of Arrow's structures.
template <class Struct>
struct Owned : Struct {
  Owned() : Struct{} {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (this->release != nullptr) this->release(this);
  }
};

/// The rows of one column of a record batch.
struct Slice {
  const ArrowArray& array;
  std::size_t first;
  std::size_t rows;
  std::shared_ptr<const void> owner;

  template <class Item>
  Item item(std::size_t buffer, std::size_t row) const {
    Item value{};
    std::memcpy(&value, bytes(buffer) + (first + row) * sizeof value, sizeof value);
    return value;
  }
  const char* bytes(std::size_t buffer) const { return static_cast<const char*>(array.buffers[buffer]); }
  bool bit(std::size_t buffer, std::size_t row) const {
    return (bytes(buffer)[(first + row) / 8] >> (first + row) % 8 & 1) != 0;
  }
  bool has_nulls() const { return array.null_count != 0 && array.buffers[0] != nullptr; }

  /// `cell_of(row)` makes the cell of each row that is not null.
  template <class CellOf>
  Column convert(ColumnBuilder& column, const CellOf& cell_of) const {
    const auto cells = column.cells<decltype(cell_of(std::size_t{}))>();
    for (std::size_t row = 0; row < rows; ++row) {
      if (has_nulls() && !bit(0, row)) {
        column.set_null(row);
      } else {
        cells[row] = cell_of(row);
      }
    }
    return column.finish();
  }
};

using Import = std::function<Column(const Slice& slice)>;

struct FieldImport {
  Type type;
  Import import;
  int precision = -1;
};

/// Shares the values if they are laid out as cells. Under a null, Arrow allows any bits and a column only zeros.
template <class Item, class Cell>
FieldImport numbers(Type type, Cell factor = 1) {
  return {type, [type, factor](const Slice& slice) {
            const char* start = slice.bytes(1) + slice.first * sizeof(Item);
            if (std::is_same_v<Item, Cell> && factor == 1 && !slice.has_nulls() &&
                reinterpret_cast<std::uintptr_t>(start) % sizeof(Cell) == 0) {
              return Column(type, slice.rows, Buffer(slice.owner, start, slice.rows * sizeof(Cell)), {}, {});
            }
            ColumnBuilder column(type, slice.rows);
            return slice.convert(column, [&](std::size_t row) {
              Cell cell{};
              if constexpr (std::is_floating_point_v<Cell>) {
                cell = slice.item<Item>(1, row);
              } else if (__builtin_mul_overflow(slice.item<Item>(1, row), factor, &cell)) {
                fail(ErrorKind::Data, "the value {} does not fit the type {}", slice.item<Item>(1, row),
                     type_name(type));
              }
              return cell;
            });
          }};
}

template <class Item>
FieldImport integers() {
  return numbers<Item, std::int64_t>(Type::Integer);
}

FieldImport booleans() {
  return {Type::Boolean, [](const Slice& slice) {
            ColumnBuilder column(Type::Boolean, slice.rows);
            return slice.convert(column, [&](std::size_t row) { return slice.bit(1, row); });
          }};
}

FieldImport timestamps(std::int64_t per_second, int precision) {
  return {
      Type::Timestamp,
      [per_second](const Slice& slice) {
        ColumnBuilder column(Type::Timestamp, slice.rows);
        return slice.convert(column, [&](std::size_t row) {
          const auto ticks = slice.item<std::int64_t>(1, row);
          return Timestamp{floor_div(ticks, per_second), floor_mod(ticks, per_second) * (1'000'000'000 / per_second)};
        });
      },
      precision};
}

FieldImport decimals(int scale) {
  return {Type::BigNumber,
          [scale](const Slice& slice) {
            ColumnBuilder column(Type::BigNumber, slice.rows);
            return slice.convert(column, [&](std::size_t row) {
              return Decimal(slice.item<Int128>(1, row), scale).to_cell(column.arena());
            });
          },
          scale};
}

template <class Offset>
FieldImport texts(Type type) {
  return {type, [type](const Slice& slice) {
            ColumnBuilder column(type, slice.rows);
            const auto offset = [&](std::size_t row) { return static_cast<std::size_t>(slice.item<Offset>(1, row)); };
            column.arena().pin(Buffer(slice.owner, slice.bytes(2) + offset(0), offset(slice.rows) - offset(0)));
            return slice.convert(column, [&](std::size_t row) {
              const std::size_t size = offset(row + 1) - offset(row);
              if (size > INT32_MAX) fail(ErrorKind::Data, "a value of {} bytes is past the limit of 2 GB", size);
              return Text({slice.bytes(2) + offset(row), size});
            });
          }};
}

FieldImport text_views(Type type) {
  return {type, [type](const Slice& slice) {
            ColumnBuilder column(type, slice.rows);
            const auto last = static_cast<std::size_t>(slice.array.n_buffers - 1);  // holds the sizes of the others
            const auto* sizes = static_cast<const std::int64_t*>(slice.array.buffers[last]);
            for (std::size_t buffer = 2; buffer < last; ++buffer) {
              column.arena().pin(Buffer(slice.owner, slice.bytes(buffer), static_cast<std::size_t>(sizes[buffer - 2])));
            }
            return slice.convert(column, [&](std::size_t row) {
              auto text = slice.item<Text>(1, row);
              const auto view = slice.item<std::array<std::uint32_t, 4>>(1, row);  // size, prefix, buffer, offset
              if (!text.is_inline()) text.relocate(slice.bytes(2 + view[2]) + view[3]);
              return text;
            });
          }};
}

std::optional<FieldImport> import_of(std::string_view format) {
  if (format == "b") return booleans();
  if (format == "c") return integers<std::int8_t>();
  if (format == "C") return integers<std::uint8_t>();
  if (format == "s") return integers<std::int16_t>();
  if (format == "S") return integers<std::uint16_t>();
  if (format == "i") return integers<std::int32_t>();
  if (format == "I") return integers<std::uint32_t>();
  if (format == "l") return integers<std::int64_t>();
  if (format == "L") return integers<std::uint64_t>();
  if (format == "f") return numbers<float, double>(Type::Number);
  if (format == "g") return numbers<double, double>(Type::Number);
  const Type text_type = format.ends_with('z') || format == "Z" ? Type::Binary : Type::String;
  if (format == "u" || format == "z") return texts<std::int32_t>(text_type);
  if (format == "U" || format == "Z") return texts<std::int64_t>(text_type);
  if (format == "vu" || format == "vz") return text_views(text_type);
  if (format == "tdD") return numbers<std::int32_t, std::int64_t>(Type::Date, millis_per_day);
  if (format.starts_with("tss:")) return numbers<std::int64_t, std::int64_t>(Type::Date, millis_per_second);
  if (format == "tdm" || format.starts_with("tsm:")) return numbers<std::int64_t, std::int64_t>(Type::Date);
  if (format.starts_with("tsu:")) return timestamps(1'000'000, 6);
  if (format.starts_with("tsn:")) return timestamps(1'000'000'000, nanosecond_precision);
  const std::vector<std::string_view> parts = split(format, ',');
  const auto scale = format.starts_with("d:") && parts.size() > 1 ? parse_integer(parts[1]) : std::nullopt;
  if (scale && (parts.size() == 2 || parts[2] == "128")) return decimals(static_cast<int>(*scale));
  return std::nullopt;
}

class ArrowSource final : public RowSource {
 public:
  explicit ArrowSource(ArrowArrayStream& stream) {
    static_cast<ArrowArrayStream&>(stream_) = std::exchange(stream, {});
  }

  RowMeta open(const RowMeta& /*listed*/) override {
    Owned<ArrowSchema> schema;
    check(stream_.get_schema(&stream_, &schema));
    if (std::string_view(schema.format) != "+s")
      fail(ErrorKind::Invalid, "the Arrow stream does not hold record batches");
    RowMeta fields;
    for (const ArrowSchema* child : std::span(schema.children, static_cast<std::size_t>(schema.n_children))) {
      const std::string name = child->name != nullptr ? child->name : "";
      const std::optional<FieldImport> field = child->dictionary == nullptr ? import_of(child->format) : std::nullopt;
      if (!field) {
        fail(ErrorKind::Unsupported,
             "field {} has the Arrow format {}{}, which no Kettle type stands for; cast it first", quote(name),
             quote(child->format), child->dictionary != nullptr ? " with a dictionary" : "");
      }
      fields.add({.name = name, .type = field->type, .precision = field->precision});
      imports_.push_back(field->import);
    }
    layout_ = make_layout(fields);
    return fields;
  }

  std::optional<Batch> next(Context& /*context*/) override {
    const auto array = std::make_shared<Owned<ArrowArray>>();
    check(stream_.get_next(&stream_, array.get()));
    if (array->release == nullptr) return std::nullopt;
    if (static_cast<std::size_t>(array->n_children) != imports_.size())
      fail(ErrorKind::Data, "an Arrow batch does not fit its stream's schema");
    const auto rows = static_cast<std::size_t>(array->length);
    if (rows == 0) return BatchBuilder(layout_).finish();
    std::vector<Column> columns;
    for (std::size_t index = 0; index < imports_.size(); ++index) {
      const ArrowArray& child = *array->children[index];
      columns.push_back(imports_[index]({child, static_cast<std::size_t>(array->offset + child.offset), rows, array}));
    }
    return Batch(layout_, std::move(columns), rows);
  }

 private:
  void check(int status) {
    if (status == 0) return;
    const char* message = stream_.get_last_error(&stream_);
    fail(ErrorKind::Io, "the Arrow stream failed: {}",
         message != nullptr ? message : std::generic_category().message(status));
  }

  Owned<ArrowArrayStream> stream_;
  Layout layout_;
  std::vector<Import> imports_;
};

}

std::unique_ptr<RowSource> arrow_source(ArrowArrayStream& stream) { return std::make_unique<ArrowSource>(stream); }

}
