#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "samovar/decimal.h"

/// Decimal digits to and from text and doubles.
namespace samovar {

/// Every whole number up to this is a double.
inline constexpr std::uint64_t exact_in_double = std::uint64_t{1} << 53;

[[noreturn]] void fail_integer_range(std::string_view value);
/// Both throw a Data error for a value outside 64 bits.
std::int64_t cut_to_integer(double value);
std::int64_t cut_to_integer(const Decimal& value);

/// Java's Math.round, at any size.
inline double round_half_ceiling(double value) {
  const double below = std::floor(value);
  return below + (value - below >= 0.5 ? 1 : 0);
}

/// Removes `start` from the front of `text` if it is there.
inline bool take(std::string_view& text, std::string_view start) {
  if (!text.starts_with(start)) return false;
  text.remove_prefix(start.size());
  return true;
}

/// Moves the leading digits, of any script that Java's Character.digit knows, to `digits` in ASCII, and counts them.
int take_digits(std::string_view& text, std::string& digits);
/// Removes the leading digits. Their value is capped far above any exponent that can be used.
std::optional<std::int64_t> take_exponent(std::string_view& text);

/// digits * 10^exponent.
struct ShortestDigits {
  std::uint64_t digits;
  int exponent;
};

/// The digits of Java's Double.toString for a finite value: as a rule, the fewest that read back as its magnitude.
/// They do not end in zero, unless they are 0.
ShortestDigits shortest_digits(double value);
/// The double nearest to digits * 10^exponent.
double nearest_double(std::string_view digits, std::int64_t exponent);

}
