#pragma once

#include <algorithm>

#include "samovar/expr/arithmetic.h"
#include "value/scaled.h"

/// BigNumber arithmetic on cells. The usual values stay in machine words; the rest go through Decimal, out of line.
namespace samovar::decimal_cells {

/// A value whose digits fit 64 bits and whose scale is a power of ten that does too.
struct Small {
  static constexpr int max_scale = 18;

  explicit Small(const DecimalCell& cell)
      : digits(static_cast<std::int64_t>(cell.unscaled())),
        scale(cell.scale()),
        valid(fits_64(cell.unscaled()) && static_cast<unsigned>(scale) <= max_scale) {}

  Int128 at_scale(int wider) const { return Int128{digits} * static_cast<std::int64_t>(ten_to_64[wider - scale]); }

  std::int64_t digits;
  int scale;
  bool valid;  ///< Never for an external cell, whose tag reads as a negative scale.
};

DecimalCell add_wide(Arena& arena, const DecimalCell& a, const DecimalCell& b, bool subtract);
DecimalCell multiply_wide(Arena& arena, const DecimalCell& a, const DecimalCell& b);
DecimalCell round_wide(Arena& arena, const DecimalCell& value, std::int64_t places, Rounding rounding);
DecimalCell divide(Arena& arena, const DecimalCell& a, const DecimalCell& b, DivisionRule rule);
DecimalCell remainder(Arena& arena, const DecimalCell& a, const DecimalCell& b);

/// Drops a fraction of zeros.
inline DecimalCell tidy(std::int64_t digits, int scale) {
  const auto unit = static_cast<std::int64_t>(ten_to_64[scale]);
  const std::int64_t whole = digits / unit;
  const bool is_whole = whole * unit == digits;
  return {is_whole ? whole : digits, is_whole ? 0 : scale};
}

inline DecimalCell add(Arena& arena, const DecimalCell& a, const DecimalCell& b, bool subtract) {
  const Small x(a);
  const Small y(b);
  if (x.valid && y.valid) {
    const int scale = std::max(x.scale, y.scale);
    const Int128 sum = subtract ? x.at_scale(scale) - y.at_scale(scale) : x.at_scale(scale) + y.at_scale(scale);
    if (fits_64(sum)) return {static_cast<std::int64_t>(sum), scale};
  }
  return add_wide(arena, a, b, subtract);
}

inline DecimalCell multiply(Arena& arena, const DecimalCell& a, const DecimalCell& b) {
  const Small x(a);
  const Small y(b);
  std::int64_t product = 0;
  const bool small = x.valid && y.valid && x.scale + y.scale <= Small::max_scale &&
                     !__builtin_mul_overflow(x.digits, y.digits, &product);
  return small ? tidy(product, x.scale + y.scale) : multiply_wide(arena, a, b);
}

inline DecimalCell round(Arena& arena, const DecimalCell& value, std::int64_t places, Rounding rounding) {
  const Small x(value);
  if (x.valid && places >= 0 && places <= x.scale) {
    const auto size = static_cast<std::uint64_t>(magnitude(x.digits));
    const std::uint64_t rounded = divide_magnitudes(size, ten_to_64[x.scale - places], x.digits < 0, rounding);
    return {static_cast<std::int64_t>(x.digits < 0 ? -rounded : rounded), static_cast<int>(places)};
  }
  return round_wide(arena, value, places, rounding);
}

}
