#pragma once

#include <algorithm>

#include "samovar/expr/arithmetic.h"
#include "value/scaled.h"

/// BigNumber arithmetic on cells. The usual values stay in machine words; the rest go through Decimal, out of line.
namespace samovar::decimal_cells {

DecimalCell add_wide(Arena& arena, const DecimalCell& a, const DecimalCell& b, bool subtract);
DecimalCell multiply_wide(Arena& arena, const DecimalCell& a, const DecimalCell& b);
DecimalCell round_wide(Arena& arena, const DecimalCell& value, std::int64_t places, Rounding rounding);
DecimalCell divide(Arena& arena, const DecimalCell& a, const DecimalCell& b, DivisionRule rule);
DecimalCell remainder(Arena& arena, const DecimalCell& a, const DecimalCell& b);

/// Drops a fraction of zeros.
[[gnu::always_inline]] inline DecimalCell tidy(std::int64_t digits, int scale) {
  const auto unit = static_cast<std::int64_t>(ten_to_64[scale]);
  const std::int64_t whole = digits / unit;
  const bool is_whole = whole * unit == digits;
  return {is_whole ? whole : digits, is_whole ? 0 : scale};
}

[[gnu::always_inline]] inline DecimalCell add(Arena& arena, const DecimalCell& a, const DecimalCell& b, bool subtract) {
  const SmallDecimal x(a);
  const SmallDecimal y(b);
  if (x.valid && y.valid) {
    const int scale = std::max(x.scale, y.scale);
    const auto widened = [scale](const SmallDecimal& value) {
      return Int128{value.digits} * static_cast<std::int64_t>(ten_to_64[scale - value.scale]);
    };
    const Int128 sum = subtract ? widened(x) - widened(y) : widened(x) + widened(y);
    if (fits_64(sum)) return {static_cast<std::int64_t>(sum), scale};
  }
  return add_wide(arena, a, b, subtract);
}

[[gnu::always_inline]] inline DecimalCell multiply(Arena& arena, const DecimalCell& a, const DecimalCell& b) {
  const SmallDecimal x(a);
  const SmallDecimal y(b);
  std::int64_t product = 0;
  const bool small = x.valid && y.valid && x.scale + y.scale <= SmallDecimal::max_scale &&
                     !__builtin_mul_overflow(x.digits, y.digits, &product);
  return small ? tidy(product, x.scale + y.scale) : multiply_wide(arena, a, b);
}

[[gnu::always_inline]] inline DecimalCell round(Arena& arena, const DecimalCell& value, std::int64_t places,
                                                Rounding rounding) {
  const SmallDecimal x(value);
  if (x.valid && places >= 0 && places <= x.scale) {
    const auto size = magnitude(x.digits);
    const std::uint64_t rounded = divide_magnitudes(size, ten_to_64[x.scale - places], x.digits < 0, rounding);
    return {static_cast<std::int64_t>(x.digits < 0 ? -rounded : rounded), static_cast<int>(places)};
  }
  return round_wide(arena, value, places, rounding);
}

}
