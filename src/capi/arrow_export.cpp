#include <algorithm>
#include <array>
#include <cstring>

#include "capi/arrow.h"
#include "samovar/sdk/gather.h"
#include "samovar/sdk/layouts.h"

namespace samovar {
namespace {

/// What stands behind an exported structure. A consumer may move a child out, so each has its own.
template <class Struct>
struct Backing {
  Backing() = default;
  Backing(const Backing&) = delete;
  Backing& operator=(const Backing&) = delete;
  ~Backing() {
    for (Struct& child : children) {
      if (child.release != nullptr) child.release(&child);
    }
  }

  void add_children(std::size_t count) {
    children.resize(count);
    for (Struct& child : children) pointers.push_back(&child);
  }

  std::vector<Struct> children;
  std::vector<Struct*> pointers;
};

struct SchemaBacking : Backing<ArrowSchema> {
  std::string name;
};

struct ArrayBacking : Backing<ArrowArray> {
  /// Keeps a new buffer and lists it.
  template <class Item>
  Item* add(std::size_t count) {
    buffers.push_back(made.emplace_back(count * sizeof(Item)).data());
    return reinterpret_cast<Item*>(made.back().data());
  }

  Column column;
  std::vector<Buffer> made;
  std::vector<const void*> buffers{nullptr};
};

template <class Struct, class Behind>
void hand_over(std::unique_ptr<Behind> backing, Struct& out) {
  out.n_children = static_cast<std::int64_t>(backing->children.size());
  out.children = backing->pointers.data();
  out.private_data = backing.release();
  out.release = [](Struct* released) {
    delete static_cast<Behind*>(released->private_data);
    released->release = nullptr;
  };
}

void finish_schema(std::unique_ptr<SchemaBacking> backing, const char* format, std::int64_t flags, ArrowSchema& out) {
  out = {};
  out.format = format;
  out.name = backing->name.c_str();
  out.flags = flags;
  hand_over(std::move(backing), out);
}

void finish_array(std::unique_ptr<ArrayBacking> backing, std::size_t rows, ArrowArray& out) {
  out = {};
  out.length = static_cast<std::int64_t>(rows);
  out.null_count = backing->buffers.front() != nullptr ? -1 : 0;
  out.n_buffers = static_cast<std::int64_t>(backing->buffers.size());
  out.buffers = backing->buffers.data();
  hand_over(std::move(backing), out);
}

const char* format_of(const ValueMeta& field) {
  switch (field.type) {
    case Type::Integer: return "l";
    case Type::Number: return "g";
    case Type::Boolean: return "b";
    case Type::Date: return "tsm:UTC";
    case Type::Timestamp: return field.precision == nanosecond_precision ? "tsn:UTC" : "tsu:UTC";
    case Type::Binary:
    case Type::InternetAddress: return "vz";
    default: return "vu";
  }
}

/// Each BigNumber has a scale of its own, which Arrow's decimals cannot hold.
Column decimals_as_text(const Column& column) {
  ColumnBuilder texts(Type::String);
  for (const DecimalCell& cell : column.cells<DecimalCell>()) texts.append_text(Decimal(cell).to_plain_string());
  texts.inherit_nulls(column);
  return texts.finish();
}

void add_booleans(ArrayBacking& backing) {
  const std::span<const bool> values = backing.column.cells<bool>();
  auto* bits = backing.add<std::uint8_t>(values.size() / 8 + 1);
  std::fill_n(bits, values.size() / 8 + 1, 0);
  for (std::size_t row = 0; row < values.size(); ++row)
    bits[row / 8] |= static_cast<std::uint8_t>(values[row] ? 1 << row % 8 : 0);
}

void add_timestamps(ArrayBacking& backing, const ValueMeta& field) {
  const std::int64_t nanos_per_tick = field.precision == nanosecond_precision ? 1 : 1000;
  auto* ticks = backing.add<std::int64_t>(backing.column.size());
  for (const Timestamp& time : backing.column.cells<Timestamp>()) {
    const Int128 exact = Int128{time.seconds} * (1'000'000'000 / nanos_per_tick) + time.nanos / nanos_per_tick;
    *ticks = static_cast<std::int64_t>(exact);
    if (*ticks++ == exact && time.nanos % nanos_per_tick == 0) continue;
    fail(ErrorKind::Data,
         "a value of field {} does not fit Arrow's timestamp: a precision of 9 gives nanoseconds from 1678 to 2261, "
         "and any "
         "other microseconds",
         quote(field.name));
  }
}

/// The text stays where it is, and only the views of long values are rewritten. False if one lies in no buffer of the
/// column, or too far into one.
bool add_views(ArrayBacking& backing) {
  const std::span<const Text> texts = backing.column.cells<Text>();
  if (std::all_of(texts.begin(), texts.end(), [](const Text& text) { return text.is_inline(); })) {
    backing.buffers.push_back(texts.data());
    backing.add<std::int64_t>(0);
    return true;
  }
  const std::span<const Buffer> buffers = backing.column.buffers();
  auto* views = backing.add<std::array<std::uint32_t, 4>>(texts.size());  // size, prefix, buffer, offset
  std::memcpy(static_cast<void*>(views), texts.data(), texts.size_bytes());
  auto holder = buffers.begin();
  for (std::size_t row = 0; row < texts.size(); ++row) {
    if (texts[row].is_inline()) continue;
    const auto offset_in = [&](const Buffer& buffer) {
      return reinterpret_cast<std::uintptr_t>(texts[row].data()) - reinterpret_cast<std::uintptr_t>(buffer.data());
    };
    const auto holds = [&](const Buffer& buffer) {
      return offset_in(buffer) <= INT32_MAX && offset_in(buffer) + texts[row].size() <= buffer.size();
    };
    if (holder == buffers.end() || !holds(*holder)) holder = std::find_if(buffers.begin(), buffers.end(), holds);
    if (holder == buffers.end()) return false;
    views[row][2] = static_cast<std::uint32_t>(holder - buffers.begin());
    views[row][3] = static_cast<std::uint32_t>(offset_in(*holder));
  }
  for (const Buffer& buffer : buffers) backing.buffers.push_back(buffer.data());
  auto* sizes = backing.add<std::int64_t>(buffers.size());
  for (const Buffer& buffer : buffers) *sizes++ = static_cast<std::int64_t>(buffer.size());
  return true;
}

void add_texts(ArrayBacking& backing, const ValueMeta& field) {
  if (add_views(backing)) return;
  backing.column = concat(std::span(&backing.column, 1));
  backing.buffers.resize(1);
  if (!add_views(backing))
    fail(ErrorKind::Data, "one batch of field {} holds more than 2 GB of text", quote(field.name));
}

void export_column(const Column& column, const ValueMeta& field, ArrowArray& out) {
  auto backing = std::make_unique<ArrayBacking>();
  backing->column = field.type == Type::BigNumber ? decimals_as_text(column) : column.retyped(field.type);
  switch (field.type) {
    case Type::Integer:
    case Type::Date: backing->buffers.push_back(backing->column.cells<std::int64_t>().data()); break;
    case Type::Number: backing->buffers.push_back(backing->column.cells<double>().data()); break;
    case Type::Boolean: add_booleans(*backing); break;
    case Type::Timestamp: add_timestamps(*backing, field); break;
    default: add_texts(*backing, field);
  }
  backing->buffers.front() = backing->column.validity();
  finish_array(std::move(backing), column.size(), out);
}

}

void export_schema(const RowMeta& fields, ArrowSchema& out) {
  auto backing = std::make_unique<SchemaBacking>();
  backing->add_children(fields.size());
  for (std::size_t index = 0; index < fields.size(); ++index) {
    auto child = std::make_unique<SchemaBacking>();
    child->name = fields[index].name;
    finish_schema(std::move(child), format_of(fields[index]), ARROW_FLAG_NULLABLE, backing->children[index]);
  }
  finish_schema(std::move(backing), "+s", 0, out);
}

void export_batch(const Batch& batch, const RowMeta& fields, ArrowArray& out) {
  if (!have_same_types(fields, batch.fields())) {
    fail(ErrorKind::Data, "the step writes both ({}) and ({}), but a stream has one schema", fields.describe(),
         batch.fields().describe());
  }
  auto backing = std::make_unique<ArrayBacking>();
  backing->add_children(fields.size());
  for (std::size_t index = 0; index < fields.size(); ++index)
    export_column(batch.column(index), fields[index], backing->children[index]);
  finish_array(std::move(backing), batch.rows(), out);
}

}
