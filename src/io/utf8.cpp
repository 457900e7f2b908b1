#include <simdjson.h>

#include <algorithm>

#include "samovar/sdk/encoding.h"

namespace samovar {
namespace {

/// Whole stretches of this size are validated with SIMD; only one that fails is gone through by character.
constexpr std::size_t stretch = 8192;

bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

/// The size of the character of several bytes at `at`, or 0 if it is cut, overlong, a surrogate or out of range.
int character_size(const char* at, const char* end) {
  const auto lead = static_cast<unsigned char>(*at);
  const int size = 2 + static_cast<int>(lead >= 0xE0) + static_cast<int>(lead >= 0xF0);
  if (lead < 0xC2 || lead > 0xF4 || end - at < size) return 0;
  for (int index = 1; index < size; ++index) {
    if (!continues_character(at[index])) return 0;
  }
  const auto second = static_cast<unsigned char>(at[1]);
  const bool is_overlong = (lead == 0xE0 && second < 0xA0) || (lead == 0xF0 && second < 0x90);
  const bool is_excluded = (lead == 0xED && second > 0x9F) || (lead == 0xF4 && second > 0x8F);
  return is_overlong || is_excluded ? 0 : size;
}

}

std::size_t valid_utf8_size(std::string_view bytes) {
  const char* end = bytes.data() + bytes.size();
  const char* at = bytes.data();
  while (at != end) {
    const char* next = at + std::min<std::size_t>(stretch, end - at);
    for (int step = 0; step < 3 && next != end && continues_character(*next); ++step) ++next;
    if (simdjson::validate_utf8(at, next - at)) at = next;
    while (at < next) {
      const int size = (*at & 0x80) == 0 ? 1 : character_size(at, end);
      if (size == 0) return at - bytes.data();
      at += size;
    }
  }
  return bytes.size();
}

}
