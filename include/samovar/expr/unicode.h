#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "samovar/api.h"

/// Java's view of text, which counts UTF-16 units, on the valid UTF-8 that columns hold.
namespace SAMOVAR_API samovar {

inline bool is_ascii(std::string_view text) {
  std::uint64_t seen = 0;
  std::size_t at = 0;
  for (; at + 8 <= text.size(); at += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, text.data() + at, 8);
    seen |= word;
  }
  for (; at < text.size(); ++at) seen |= static_cast<unsigned char>(text[at]);
  return (seen & 0x8080808080808080) == 0;
}

/// Reads the character that starts at byte `at`, and moves `at` past it.
inline char32_t next_code_point(std::string_view text, std::size_t& at) {
  const auto lead = static_cast<unsigned char>(text[at++]);
  if (lead < 0x80) return lead;
  int following = 1 + static_cast<int>(lead >= 0xE0) + static_cast<int>(lead >= 0xF0);
  char32_t point = lead & (0x3FU >> following);
  for (; following > 0 && at < text.size(); --following) point = point << 6 | (text[at++] & 0x3FU);
  return point;
}

/// Half a surrogate pair becomes "?", as it does when Java encodes it.
void append_code_point(std::string& text, char32_t point);

std::u16string to_utf16(std::string_view text);
std::string to_utf8(std::u16string_view units);

/// `String.length()`.
std::size_t utf16_length(std::string_view text);
/// The bytes that the first `units` units take, or all if the text is shorter. It never ends inside a character: half
/// a surrogate pair is left out.
std::size_t utf16_offset(std::string_view text, std::size_t units);
/// `String.substring(first, last)` with both ends limited to the text. A surrogate pair goes with its second unit, so
/// that adjacent cuts neither lose nor repeat it.
std::string_view utf16_substring(std::string_view text, std::size_t first, std::size_t last);
/// `String.hashCode()`.
std::int32_t java_hash(std::string_view text);

}
