#include "reader/cut.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "samovar/error.h"
#include "samovar/expr/unicode.h"

namespace samovar::text {
namespace {

using Words = std::array<std::uint64_t, 2>;
static_assert(std::endian::native == std::endian::little);

/// For each size, which bits of the bytes that follow it a Text cell holds. A longer text keeps its first four.
constexpr auto cell_masks = [] {
  std::array<Words, Text::inline_capacity + 2> masks{};
  for (std::size_t size = 0; size < masks.size(); ++size) {
    for (std::size_t at = 4; at < 4 + (size > Text::inline_capacity ? 4 : size); ++at) {
      masks[size][at / 8] |= std::uint64_t{0xFF} << (at % 8 * 8);
    }
  }
  return masks;
}();

/// Text's constructor without branches, for bytes that are followed by padding.
Words cell_words(const char* bytes, std::uint32_t size) {
  std::uint32_t head = 0;
  std::uint64_t rest = 0;
  std::memcpy(&head, bytes, sizeof head);
  std::memcpy(&rest, bytes + sizeof head, sizeof rest);
  const Words& mask = cell_masks[std::min<std::size_t>(size, Text::inline_capacity + 1)];
  const std::uint64_t pointer = reinterpret_cast<std::uintptr_t>(bytes) & (0 - std::uint64_t{size > Text::inline_capacity});
  return {(std::uint64_t{head} << 32 & mask[0]) | size, (rest & mask[1]) | pointer};
}

/// Fills cells from `row` on while the field is plain, and returns the first row in which it is not.
[[gnu::noinline]] std::size_t cut_plain(const Records& records, std::span<const Record> rows, std::size_t row,
                                        std::size_t field, int enclosure, Text* cells,
                                        std::uint64_t& sizes) {
  const char* text = records.block.text.data();
  const std::uint32_t* marks = records.marks({});
  const std::uint32_t gap = records.gap;
  std::uint64_t seen = 0;
  for (; row < rows.size() && field < rows[row].plain_fields; ++row) {
    const std::uint32_t* mark = marks + rows[row].first_mark + field;
    std::uint32_t begin = mark[0] + gap;
    const std::uint32_t enclosed = static_cast<unsigned char>(text[begin]) == enclosure && begin != mark[1] ? 1 : 0;
    begin += enclosed;
    const std::uint32_t size = mark[1] - enclosed - begin;
    const Words words = cell_words(text + begin, size);
    std::memcpy(static_cast<void*>(cells + row), words.data(), 8);
    std::memcpy(reinterpret_cast<char*>(cells + row) + 8, &words[1], 8);
    seen |= size + 3;
  }
  sizes |= seen;
  return row;
}

}

Column cut_field(const Dialect& dialect, const Records& records, std::span<const Record> rows, std::size_t field) {
  ColumnBuilder builder(Type::String, rows.size());
  Text* cells = builder.cells<Text>().data();
  const int enclosure = dialect.enclosure.size() == 1 ? static_cast<unsigned char>(dialect.enclosure[0]) : -1;
  std::uint64_t sizes = 0;  // the bits of every size plus 3, so 16 or more once a cell points into the buffer
  std::string scratch;
  for (std::size_t row = 0; (row = cut_plain(records, rows, row, field, enclosure, cells, sizes)) < rows.size();
       ++row) {
    if (field >= rows[row].fields) {
      builder.set_null(row);
      continue;
    }
    const std::string_view value = field_value(dialect, records.raw_field(rows[row], field), scratch);
    cells[row] = value.data() == scratch.data() ? builder.arena().text(value) : Text(value);
    sizes |= value.size() + 3;
  }
  if (sizes >= 16) builder.arena().pin(records.block.buffer);
  return builder.finish();
}

Column cut_stretch(const Stretch& stretch, const Charset& charset, const Records& records, std::span<const Record> rows,
                   RowErrors& errors) {
  const auto cut_bytes = [&](std::string_view line) {
    return line.substr(std::min(stretch.position, line.size()), stretch.length);
  };
  const bool ascii_is_plain = stretch.unit == Stretch::Unit::Characters || charset.extends_ascii();
  ColumnBuilder builder(Type::String, rows.size());
  builder.arena().pin(records.block.buffer);
  const std::span<Text> cells = builder.cells<Text>();
  const char* start = records.text(rows.front()).data();
  const std::string_view last = records.text(rows.back());
  const bool is_plain = ascii_is_plain && is_ascii({start, last.data() + last.size()});

  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::string_view line = records.text(rows[row]);
    if (is_plain || (ascii_is_plain && is_ascii(stretch.unit == Stretch::Unit::RawBytes ? cut_bytes(line) : line))) {
      cells[row] = Text(cut_bytes(line));
    } else if (stretch.unit == Stretch::Unit::Characters) {
      cells[row] = Text(utf16_substring(line, stretch.position, stretch.position + stretch.length));
    } else {
      try {
        const std::string bytes = stretch.unit == Stretch::Unit::RawBytes ? std::string(line) : charset.encode(line);
        cells[row] = builder.arena().text(charset.decode(cut_bytes(bytes)));
      } catch (const Error& error) {
        builder.set_null(row);
        errors.add(row, stretch.name, fmt::format("field {}: {}", quote(stretch.name), error.cause()));
      }
    }
  }
  return builder.finish();
}

}
