#pragma once

#include <iconv.h>

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace samovar {

/// What iconv makes of each byte of a charset in which every character is one byte. Looking that up is several times
/// faster than iconv, and like Java it never joins a letter to the accent that follows, as iconv does in windows-1258.
class ByteTable {
 public:
  /// Null for any other charset. `decoder` converts from it to UTF-8.
  static std::unique_ptr<const ByteTable> of(iconv_t decoder);

  /// Both append to `output` and consume `input` up to the first character that they cannot convert.
  void decode(std::string_view& input, std::string& output) const;
  void encode(std::string_view& input, std::string& output) const;

 private:
  struct Character {
    std::array<char, 3> utf8{};
    std::uint8_t size = 0;  ///< 0 for a byte that is not valid.
  };

  std::size_t copy_ascii(std::string_view text, char* out) const;

  std::array<Character, 256> characters_{};
  std::vector<std::int16_t> bytes_;  ///< By code point; -1 for one that the charset lacks.
  bool extends_ascii_ = true;
};

}
