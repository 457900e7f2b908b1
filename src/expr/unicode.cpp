#include "samovar/expr/unicode.h"

#include <algorithm>

namespace samovar {
namespace {

constexpr char32_t first_supplementary = 0x10000;

bool is_high_surrogate(char32_t unit) { return unit >= 0xD800 && unit < 0xDC00; }
bool is_low_surrogate(char32_t unit) { return unit >= 0xDC00 && unit < 0xE000; }

/// How many UTF-16 units start at this byte.
std::size_t units_at(char byte) {
  const auto bits = static_cast<unsigned char>(byte);
  return static_cast<std::size_t>((bits & 0xC0) != 0x80) + static_cast<std::size_t>(bits >= 0xF0);
}

template <class Action>
void for_each_unit(std::string_view text, Action action) {
  for (std::size_t at = 0; at < text.size();) {
    const char32_t point = next_code_point(text, at);
    if (point < first_supplementary) {
      action(static_cast<char16_t>(point));
    } else {
      action(static_cast<char16_t>(0xD800 + ((point - first_supplementary) >> 10)));
      action(static_cast<char16_t>(0xDC00 + (point & 0x3FF)));
    }
  }
}

}

void append_code_point(std::string& text, char32_t point) {
  if (is_high_surrogate(point) || is_low_surrogate(point) || point > 0x10FFFF) point = '?';
  if (point < 0x80) {
    text += static_cast<char>(point);
    return;
  }
  int following = 1 + static_cast<int>(point >= 0x800) + static_cast<int>(point >= first_supplementary);
  text += static_cast<char>(0xFF80U >> following | point >> (6 * following));
  while (following-- > 0) text += static_cast<char>(0x80 | (point >> (6 * following) & 0x3F));
}

std::u16string to_utf16(std::string_view text) {
  std::u16string units(text.size(), 0);
  char16_t* end = units.data();
  for_each_unit(text, [&](char16_t unit) { *end++ = unit; });
  units.resize(static_cast<std::size_t>(end - units.data()));
  return units;
}

std::string to_utf8(std::u16string_view units) {
  std::string text(units.begin(), units.end());
  if (std::all_of(units.begin(), units.end(), [](char16_t unit) { return unit < 0x80; })) return text;
  text.clear();
  for (std::size_t at = 0; at < units.size(); ++at) {
    char32_t point = units[at];
    if (is_high_surrogate(point) && at + 1 < units.size() && is_low_surrogate(units[at + 1])) {
      point = first_supplementary + ((point & 0x3FF) << 10 | (units[++at] & 0x3FFU));
    }
    append_code_point(text, point);
  }
  return text;
}

std::size_t utf16_length(std::string_view text) {
  if (is_ascii(text)) return text.size();
  std::size_t units = 0;
  for (const char byte : text) units += units_at(byte);
  return units;
}

std::size_t utf16_offset(std::string_view text, std::size_t units) {
  if (units >= text.size() || is_ascii(text.substr(0, units))) return std::min(units, text.size());
  std::size_t at = 0;
  for (; at < text.size() && units_at(text[at]) <= units; ++at) units -= units_at(text[at]);
  return at;
}

std::string_view utf16_substring(std::string_view text, std::size_t first, std::size_t last) {
  if (const std::string_view head = text.substr(0, last); is_ascii(head))
    return head.substr(std::min(first, head.size()));
  return text.substr(0, utf16_offset(text, last)).substr(utf16_offset(text, std::min(first, last)));
}

std::int32_t java_hash(std::string_view text) {
  std::uint32_t hash = 0;
  for_each_unit(text, [&](char16_t unit) { hash = hash * 31 + unit; });
  return static_cast<std::int32_t>(hash);
}

}
