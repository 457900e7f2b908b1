#include "samovar/sdk/trim.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "samovar/expr/map_text.h"
#include "samovar/expr/unicode.h"

namespace samovar {
namespace {

constexpr std::size_t wide_blank_size = 3;

bool is_narrow_blank(char byte) { return (byte >= '\t' && byte <= '\r') || (byte >= '\x1C' && byte <= ' '); }

bool is_wide_blank(std::string_view bytes) {
  if (bytes.size() != wide_blank_size || (bytes[0] & 0xFC) != 0xE0) return false;
  std::size_t at = 0;
  const char32_t point = next_code_point(bytes, at);
  return (point >= 0x2000 && point <= 0x200A && point != 0x2007) || point == 0x1680 || point == 0x2028 ||
         point == 0x2029 || point == 0x205F || point == 0x3000;
}

bool is_visible_ascii(char byte) { return static_cast<signed char>(byte) > ' '; }

/// A quick test that most texts pass.
bool is_tight(const Text& text) {
  return text.empty() || (is_visible_ascii(text.data()[0]) && is_visible_ascii(text.data()[text.size() - 1]));
}

/// Takes off padding a word at a time.
void drop_last_spaces(std::string_view& text) {
  constexpr std::size_t size = sizeof(std::uint64_t);
  for (std::uint64_t others = 0; others == 0 && text.size() >= size;) {
    std::memcpy(&others, text.end() - size, size);
    others ^= 0x2020'2020'2020'2020;
    text.remove_suffix(std::countl_zero(others) / 8);
  }
}

[[gnu::always_inline]] inline std::string_view trimmed(std::string_view text, Trim sides) {
  if (sides == Trim::Right || sides == Trim::Both) {
    drop_last_spaces(text);
    while (!text.empty() && !is_visible_ascii(text.back())) {
      const bool narrow = is_narrow_blank(text.back());
      if (!narrow && !is_wide_blank(text.substr(text.size() - std::min(text.size(), wide_blank_size)))) break;
      text.remove_suffix(narrow ? 1 : wide_blank_size);
    }
  }
  while ((sides == Trim::Left || sides == Trim::Both) && !text.empty() && !is_visible_ascii(text.front())) {
    const bool narrow = is_narrow_blank(text.front());
    if (!narrow && !is_wide_blank(text.substr(0, wide_blank_size))) break;
    text.remove_prefix(narrow ? 1 : wide_blank_size);
  }
  return text;
}

}

std::string_view trim_text(std::string_view text, Trim sides) { return trimmed(text, sides); }

Column trim_texts(const Column& texts, Trim sides) {
  if (sides == Trim::None) return texts;
  const std::span<const Text> cells = texts.cells<Text>();
  if (std::all_of(cells.begin(), cells.end(), is_tight)) return texts;
  return map_cells(texts, [sides](const Text& cell, std::size_t /*row*/, ColumnBuilder& /*result*/) {
    return is_tight(cell) ? cell : Text(trimmed(cell.view(), sides));
  });
}

Column empty_to_null(const Column& texts) {
  const std::span<const Text> cells = texts.cells<Text>();
  if (std::none_of(cells.begin(), cells.end(), [](const Text& cell) { return cell.empty(); })) return texts;
  const std::size_t words = (cells.size() + 63) / 64;
  const Buffer validity(words * sizeof(std::uint64_t));
  for (std::size_t word = 0; word < words; ++word) {
    std::uint64_t nulls = 0;
    for (std::size_t row = word * 64; row < std::min(cells.size(), word * 64 + 64); ++row) {
      nulls |= static_cast<std::uint64_t>(cells[row].empty()) << (row % 64);
    }
    reinterpret_cast<std::uint64_t*>(validity.data())[word] = ~nulls;
  }
  const Buffer shared(std::make_shared<const Column>(texts), cells.data(), cells.size_bytes());
  return {texts.type(), cells.size(), shared, validity, {texts.buffers().begin(), texts.buffers().end()}};
}

}
