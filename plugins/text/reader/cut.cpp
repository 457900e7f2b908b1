#include "reader/cut.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "samovar/error.h"
#include "samovar/expr/unicode.h"
#include "samovar/sdk/recoder.h"

namespace samovar::text {
namespace {

using Words = std::uint64_t __attribute__((vector_size(sizeof(Text))));
constexpr std::size_t size_bytes = sizeof(Text) - Text::inline_capacity;

/// Which bytes of a cell are text, and which are the size and the address.
struct alignas(Words) CellMask {
  std::array<unsigned char, sizeof(Text)> text;
  std::array<unsigned char, sizeof(Text)> rest;
};

/// By the text's size; the last is for all that are not inline.
constexpr auto cell_masks = [] {
  std::array<CellMask, Text::inline_capacity + 2> masks{};
  for (std::size_t size = 0; size < masks.size(); ++size) {
    const bool is_inline = size <= Text::inline_capacity;
    std::fill_n(masks[size].text.begin() + size_bytes, is_inline ? size : 4, 0xFF);
    std::fill_n(masks[size].rest.begin(), size_bytes, 0xFF);
    std::fill_n(masks[size].rest.begin() + 8, is_inline ? 0 : 8, 0xFF);
  }
  return masks;
}();

Words load(const void* from) {
  Words words;
  std::memcpy(&words, from, sizeof words);
  return words;
}

/// Text's constructor without branches, for bytes in a Block.
Words cell_of(const char* text, std::uint32_t size) {
  static_assert(std::endian::native == std::endian::little);
  std::uint32_t kind = std::min<std::uint32_t>(size, Text::inline_capacity + 1);
  asm("" : "+r"(kind));  // keeps the compiler from branching on the size
  const CellMask& mask = cell_masks[kind];
  return (load(text - size_bytes) & load(&mask.text)) |
         (Words{size, reinterpret_cast<std::uintptr_t>(text)} & load(&mask.rest));
}

/// Fills cells while the field is plain, and returns how many it filled.
[[gnu::noinline]] std::size_t cut_plain(const Records& records, std::span<const Record> rows, std::uint32_t field,
                                        char enclosure, Text* cells, bool& points) {
  const char* text = records.block.text.data();
  const std::uint32_t* marks = records.marks({}) + field;
  const std::uint32_t gap = records.gap;
  Words seen{};
  Text* cell = cells;
  for (const Record& record : rows) {
    if (field >= record.plain_fields) break;
    const std::uint32_t* mark = marks + record.first_mark;
    std::uint32_t begin = mark[0] + gap;
    std::uint32_t size = mark[1] - begin;
    if (text[begin] == enclosure && size >= 2) [[unlikely]] {
      ++begin;
      size -= 2;
    }
    const Words words = cell_of(text + begin, size);
    std::memcpy(static_cast<void*>(cell++), &words, sizeof words);
    seen |= words + 3;
  }
  points |= static_cast<std::uint32_t>(seen[0]) >= 16;  // some size plus 3 has a bit that 12 plus 3 lacks
  return cell - cells;
}

/// Makes the column of one field.
class FieldCutter {
 public:
  FieldCutter(const Dialect& dialect, const Records& records, std::span<const Record> rows, std::size_t field)
      : dialect_(dialect),
        records_(records),
        rows_(rows),
        field_(static_cast<std::uint32_t>(field)),
        builder_(Type::String, rows.size()) {}

  void cut(std::size_t row, std::size_t end) {
    const char enclosure = dialect_.enclosure.size() == 1 ? dialect_.enclosure[0] : '\xFF';  // which UTF-8 never has
    Text* cells = builder_.cells<Text>().data();
    while (row < end) {
      row += cut_plain(records_, rows_.subspan(row, end - row), field_, enclosure, cells + row, points_);
      for (; row < end && field_ >= rows_[row].plain_fields; ++row) cut_carefully(row, cells[row]);
    }
  }

  Column finish() {
    if (points_) builder_.arena().pin(records_.block.buffer);
    return builder_.finish();
  }

 private:
  void cut_carefully(std::size_t row, Text& cell) {
    if (field_ >= rows_[row].fields) return builder_.set_null(row);
    const std::string_view value = field_value(dialect_, records_.raw_field(rows_[row], field_), scratch_);
    cell = value.data() == scratch_.data() ? builder_.arena().text(value) : Text(value);
    points_ |= !cell.is_inline();
  }

  const Dialect& dialect_;
  const Records& records_;
  std::span<const Record> rows_;
  std::uint32_t field_;
  ColumnBuilder builder_;
  bool points_ = false;  ///< Whether a cell may point into the block.
  std::string scratch_;
};

/// Makes the columns of all stretches, a line at a time.
class StretchCutter {
 public:
  StretchCutter(std::span<const Stretch> stretches, Unit unit, const Charset& charset, const Block& block,
                std::size_t rows, RowErrors& errors)
      : stretches_(stretches),
        unit_(unit),
        ascii_is_plain_(unit == Unit::Characters || charset.extends_ascii()),
        recoder_(charset),
        errors_(errors) {
    for (std::size_t index = 0; index < stretches.size(); ++index) {
      builders_.emplace_back(Type::String, rows).arena().pin(block.buffer);
    }
  }

  void cut(std::size_t row, std::string_view line) {
    if (ascii_is_plain_ && is_ascii(line)) {
      point_into(line, row, [](std::size_t place) { return place; });
    } else if (unit_ == Unit::Characters) {
      find_units(line);
      point_into(line, row, [&](std::size_t place) { return starts_[std::min(place, units_)]; });
    } else {
      decode(line, row);
    }
  }

  std::vector<Column> finish() {
    std::vector<Column> columns;
    columns.reserve(builders_.size());
    for (ColumnBuilder& builder : builders_) columns.push_back(builder.finish());
    return columns;
  }

 private:
  template <class OffsetOf>
  void point_into(std::string_view line, std::size_t row, OffsetOf offset_of) {
    ColumnBuilder* builder = builders_.data();
    for (const Stretch& stretch : stretches_) {
      const std::size_t begin = std::min<std::size_t>(offset_of(stretch.position), line.size());
      const std::size_t end = std::min<std::size_t>(offset_of(stretch.position + stretch.length), line.size());
      const Words words = cell_of(line.data() + begin, static_cast<std::uint32_t>(end - begin));
      std::memcpy(static_cast<void*>(&builder++->cells<Text>()[row]), &words, sizeof words);
    }
  }

  /// Both units of a surrogate pair start at its first byte, so that it goes with the second, as in utf16_substring.
  void find_units(std::string_view line) {
    if (starts_.size() <= line.size()) starts_.resize(line.size() + 1);
    std::uint32_t* start = starts_.data();
    for (std::uint32_t at = 0; at < line.size(); ++at) {
      const auto byte = static_cast<unsigned char>(line[at]);
      *start = at;
      start += (byte & 0xC0) != 0x80 ? 1 : 0;
      if (byte >= 0xF0) [[unlikely]]
        *start++ = at;
    }
    *start = static_cast<std::uint32_t>(line.size());
    units_ = start - starts_.data();
  }

  void decode(std::string_view line, std::size_t row) {
    std::optional<std::string_view> bytes;
    if (unit_ == Unit::RawBytes) bytes = line;
    ColumnBuilder* builder = builders_.data();
    for (const Stretch& stretch : stretches_) {
      try {
        if (!bytes) bytes = recoder_.encode(line);
        const std::string_view part = bytes->substr(std::min(stretch.position, bytes->size()), stretch.length);
        builder->cells<Text>()[row] =
            builder->arena().text(ascii_is_plain_ && is_ascii(part) ? part : recoder_.decode(part));
      } catch (const Error& error) {
        builder->set_null(row);
        errors_.add(row, stretch.name, fmt::format("field {}: {}", quote(stretch.name), error.cause()));
      }
      ++builder;
    }
  }

  std::span<const Stretch> stretches_;
  Unit unit_;
  bool ascii_is_plain_;
  Recoder recoder_;
  RowErrors& errors_;
  std::vector<ColumnBuilder> builders_;
  std::vector<std::uint32_t> starts_;  ///< The offset of each UTF-16 unit of the line, and then its size.
  std::size_t units_ = 0;
};

}

std::vector<Column> cut_fields(const Dialect& dialect, const Records& records, std::span<const Record> rows,
                               std::span<const std::size_t> fields) {
  constexpr std::size_t tile = 128;  // rows whose text and marks stay in the first-level cache for all the fields
  std::vector<FieldCutter> cutters;
  cutters.reserve(fields.size());
  for (const std::size_t field : fields) cutters.emplace_back(dialect, records, rows, field);
  for (std::size_t row = 0; row < rows.size(); row += tile) {
    for (FieldCutter& cutter : cutters) cutter.cut(row, std::min(row + tile, rows.size()));
  }
  std::vector<Column> columns;
  columns.reserve(fields.size());
  for (FieldCutter& cutter : cutters) columns.push_back(cutter.finish());
  return columns;
}

std::vector<Column> cut_stretches(std::span<const Stretch> stretches, Unit unit, const Charset& charset,
                                  const Records& records, std::span<const Record> rows, RowErrors& errors) {
  StretchCutter cutter(stretches, unit, charset, records.block, rows.size(), errors);
  for (std::size_t row = 0; row < rows.size(); ++row) cutter.cut(row, records.text(rows[row]));
  return cutter.finish();
}

}
