#include "samovar/expr/decimals.h"

#include "expr/decimal_cells.h"
#include "samovar/expr/map_rows.h"
#include "value/digits.h"

namespace samovar {
namespace {

using Exact = const DecimalCell&;

Decimal wide_quotient(Exact a, Exact b) { return trim_fraction(Decimal(a).divide(Decimal(b), 34, Rounding::Up)); }

DecimalCell exact_quotient(Arena& arena, Exact a, Exact b) {
  if (const SmallDecimal x(a), y(b); x.valid && y.valid && y.digits != 0) {
    const DecimalCell quotient = decimal_cells::divide(arena, a, b, {});
    if (SmallDecimal(quotient).valid) return trim_fraction(Decimal(quotient)).to_cell(arena);
  }
  return wide_quotient(a, b).to_cell(arena);
}

double nearest_quotient(Arena& /*arena*/, Exact a, Exact b) {
  // With such a divisor, no quotient lies within 10^-34 of the middle between two doubles.
  constexpr std::uint64_t short_divisor = 1 << 29;
  if (const SmallDecimal x(a), y(b); x.valid && y.valid && y.digits != 0) {
    const Int128 top = x.digits * ten_to_128[std::max(y.scale - x.scale, 0)];
    const Int128 bottom = y.digits * ten_to_128[std::max(x.scale - y.scale, 0)];
    if (magnitude(top) <= exact_in_double && magnitude(bottom) <= short_divisor) {
      // Adding zero turns -0.0 into 0.0.
      return static_cast<double>(static_cast<std::int64_t>(top)) / static_cast<int>(bottom) + 0.0;
    }
  }
  return wide_quotient(a, b).to_double();
}

}

Column multiply_keeping_scale(const Column& a, const Column& b, const std::string& field, RowErrors& errors) {
  const auto product = [](Arena& arena, Exact left, Exact right) -> DecimalCell {
    const SmallDecimal x(left);
    const SmallDecimal y(right);
    if (x.valid && y.valid) return {Int128{x.digits} * y.digits, x.scale + y.scale};
    return (Decimal(left) * Decimal(right)).to_cell(arena);
  };
  return map_rows<DecimalCell, DecimalCell>(Type::BigNumber, {errors, field}, product, a, b);
}

Decimal trim_fraction(const Decimal& value) {
  const Decimal trimmed = value.without_trailing_zeros();
  return trimmed.scale() < 0 ? trimmed.with_scale(0, Rounding::Down) : trimmed;
}

Column long_quotient(const Column& a, const Column& b, Type type, const std::string& field, RowErrors& errors) {
  const auto apply = [&](auto divide) {
    return map_rows<DecimalCell, DecimalCell>(type, {errors, field}, divide, a, b);
  };
  return type == Type::Number ? apply(nearest_quotient) : apply(exact_quotient);
}

}
