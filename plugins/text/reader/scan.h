#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

/// The tokenizer's SIMD stage.
namespace samovar::text {

/// One look at text that starts with a record. It stops at the first byte that needs more thought: an escape, or an
/// enclosure that is neither doubled nor at a field's edge.
struct Scan {
  static constexpr std::uint32_t window = 16384;
  /// How far past its counts a scan may write.
  static constexpr std::uint32_t slack = 64;
  static constexpr std::uint16_t no_mark = UINT16_MAX;

  /// Readable for 64 bytes past `to`, which is at most `window` after `from`.
  const char* text;
  std::uint32_t from;
  std::uint32_t to;
  /// A line feed stands for none.
  char separator;
  char enclosure;
  char escape;
  /// Gets the offset of each CR, LF and separator that is not enclosed.
  std::uint32_t* marks;
  /// Gets the index in `marks` of each CR and LF.
  std::uint16_t* line_ends;
  /// Gets the index in `marks` of the end of each field with a doubled enclosure or a line end, maybe more than once,
  /// and then `no_mark`.
  std::uint16_t* odd_ends;
};

struct Scanner {
  std::string_view name;
  /// Returns the number of line ends.
  std::size_t (*run)(const Scan& scan);
};

/// Those that this processor can run, the fastest first.
const std::vector<Scanner>& scanners();

}
