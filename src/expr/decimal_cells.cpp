#include "expr/decimal_cells.h"

#include <bit>
#include <cstdlib>
#include <optional>

namespace samovar::decimal_cells {
namespace {

constexpr int endless_digits = 34;

DecimalCell tidy(Arena& arena, const Decimal& value) {
  const Decimal whole = value.with_scale(0, Rounding::Down);
  return (whole == value ? whole : value).to_cell(arena);
}

int count_digits(std::uint64_t number) {
  const int estimate = static_cast<int>(std::bit_width(number)) * 1233 >> 12;  // 1233 / 4096 is about log10(2)
  return estimate + static_cast<int>(number >= ten_to_64[estimate]);
}

/// The magnitude of a quotient, and the scale that it has beyond the difference of the operands' scales.
struct Quotient {
  UInt128 digits;
  int scale;
};

/// `top / (2^twos * 5^fives)`, with no more digits than it needs.
std::optional<Quotient> ending_quotient(std::uint64_t top, int twos, int fives) {
  int scale = std::max(twos, fives);
  if (scale > SmallDecimal::max_scale) return std::nullopt;
  const std::uint64_t factor = twos > fives ? ten_to_64[twos - fives] >> (twos - fives) : 1ULL << (fives - twos);
  if (__builtin_mul_overflow(top, factor, &top)) return std::nullopt;
  for (; scale > 0 && top % 10 == 0; --scale) top /= 10;
  return Quotient{top, scale};
}

/// Long division in two steps, of 16 and 18 digits. A quotient that does not end has no tie.
std::optional<Quotient> endless_quotient(std::uint64_t top, std::uint64_t bottom) {
  constexpr int low_digits = 18;
  const int longer = count_digits(top) - count_digits(bottom);
  const bool leads = UInt128{top} * ten_to_64[std::max(-longer, 0)] >= UInt128{bottom} * ten_to_64[std::max(longer, 0)];
  const int zeros = endless_digits - low_digits - longer - static_cast<int>(leads);
  if (zeros < 0) return std::nullopt;
  const UInt128 shifted = top * static_cast<UInt128>(ten_to_128[zeros]);
  const auto high = static_cast<std::uint64_t>(shifted / bottom);
  const std::uint64_t rest = static_cast<std::uint64_t>(shifted) - high * bottom;
  const auto low = static_cast<std::uint64_t>((UInt128{rest} * ten_to_64[low_digits] + bottom / 2) / bottom);
  return Quotient{UInt128{high} * ten_to_64[low_digits] + low, zeros + low_digits};
}

std::optional<DecimalCell> divide_small(const SmallDecimal& a, const SmallDecimal& b) {
  const auto top = magnitude(a.digits);
  const auto bottom = magnitude(b.digits);
  const int twos = std::countr_zero(bottom);
  int fives = 0;
  std::uint64_t rest = bottom >> twos;
  for (; rest % 5 == 0; rest /= 5) ++fives;
  const bool ends = top % rest == 0;
  const std::optional<Quotient> quotient =
      ends ? ending_quotient(top / rest, twos, fives) : endless_quotient(top, bottom);
  if (!quotient) return std::nullopt;
  const int scale = a.scale - b.scale + quotient->scale;
  const auto digits = static_cast<Int128>((a.digits < 0) != (b.digits < 0) ? -quotient->digits : quotient->digits);
  // With over 18 digits after the point, an endless quotient by a 64-bit divisor cannot look whole.
  if (!ends) return scale > SmallDecimal::max_scale ? std::optional(DecimalCell(digits, scale)) : std::nullopt;
  if (!fits_64(digits) || scale < 0 || scale > SmallDecimal::max_scale) return std::nullopt;
  return decimal_cells::tidy(static_cast<std::int64_t>(digits), scale);
}

}

DecimalCell add_wide(Arena& arena, const DecimalCell& a, const DecimalCell& b, bool subtract) {
  return (subtract ? Decimal(a) - Decimal(b) : Decimal(a) + Decimal(b)).to_cell(arena);
}

DecimalCell multiply_wide(Arena& arena, const DecimalCell& a, const DecimalCell& b) {
  return tidy(arena, Decimal(a) * Decimal(b));
}

DecimalCell round_wide(Arena& arena, const DecimalCell& value, std::int64_t places, Rounding rounding) {
  const auto scale =
      static_cast<int>(std::clamp<std::int64_t>(places, -Decimal::max_digits - 1, Decimal::max_digits + 1));
  if (value.is_inline() && scale >= 0 && scale < std::ssize(ten_to_128)) {
    Int128 digits = value.unscaled();
    const int cut = value.scale() - scale;
    if (cut > 0 && cut < std::ssize(ten_to_128)) return {divide_rounding(digits, ten_to_128[cut], rounding), scale};
    if (cut <= 0 && shift_left(digits, -cut) && DecimalCell::fits(digits, scale)) return {digits, scale};
  }
  return Decimal(value).with_scale(scale, rounding).to_cell(arena);
}

DecimalCell divide(Arena& arena, const DecimalCell& a, const DecimalCell& b, DivisionRule rule) {
  if (rule.precision > 0) return tidy(arena, Decimal(a).divide_to_precision(Decimal(b), rule.precision, rule.rounding));
  if (const SmallDecimal x(a), y(b); x.valid && y.valid && y.digits != 0) {
    if (const std::optional<DecimalCell> quotient = divide_small(x, y)) return *quotient;
  }
  const std::optional<Decimal> exact = Decimal(a).divide_exactly(Decimal(b));
  return tidy(arena, exact ? *exact : Decimal(a).divide_to_precision(Decimal(b), endless_digits, Rounding::HalfEven));
}

DecimalCell remainder(Arena& arena, const DecimalCell& a, const DecimalCell& b) {
  return tidy(arena, Decimal(a).remainder(Decimal(b)));
}

}
