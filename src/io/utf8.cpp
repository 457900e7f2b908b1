#include <cstring>

#include "samovar/sdk/encoding.h"

namespace samovar {
namespace {

constexpr std::uint64_t high_bits = 0x8080'8080'8080'8080;

std::uint64_t word_at(const char* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// The first byte from `at` on that is not ASCII.
const char* skip_ascii(const char* at, const char* end) {
  constexpr int stride = 64;
  for (; end - at >= stride; at += stride) {
    std::uint64_t any = 0;
    for (int offset = 0; offset < stride; offset += 8) any |= word_at(at + offset);
    if ((any & high_bits) != 0) break;
  }
  while (end - at >= 8 && (word_at(at) & high_bits) == 0) at += 8;
  while (at != end && (*at & 0x80) == 0) ++at;
  return at;
}

/// The size of the character of several bytes at `at`, or 0 if it is cut, overlong, a surrogate or out of range.
int character_size(const char* at, const char* end) {
  const auto lead = static_cast<unsigned char>(*at);
  const int size = 2 + static_cast<int>(lead >= 0xE0) + static_cast<int>(lead >= 0xF0);
  if (lead < 0xC2 || lead > 0xF4 || end - at < size) return 0;
  for (int index = 1; index < size; ++index) {
    if ((at[index] & 0xC0) != 0x80) return 0;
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
  while ((at = skip_ascii(at, end)) != end) {
    do {
      const int size = character_size(at, end);
      if (size == 0) return at - bytes.data();
      at += size;
    } while (at != end && (*at & 0x80) != 0);
  }
  return bytes.size();
}

}
