#include <array>
#include <cmath>

#include "expr/decimal_cells.h"
#include "expr/numeric_kernel.h"
#include "samovar/expr/arithmetic.h"
#include "value/digits.h"

namespace samovar {
namespace {

using Whole = std::int64_t;

/// More places than any Integer or Number has, on either side of the point.
int clamp_places(Whole places) { return static_cast<int>(std::clamp<Whole>(places, -400, 400)); }

Whole round_cell(Arena& /*arena*/, Whole value, Whole places, Rounding rounding) {
  return places >= 0 ? value : cut_to_integer(Decimal(value).with_scale(clamp_places(places), rounding));
}

/// A decimal of up to 15 digits is the shortest form of its nearest double, so comparing doubles compares the digits.
double round_short(double value, double unit, Rounding rounding) {
  constexpr double no_fraction = 0x1p52;
  const double size = std::abs(value);
  const double nearest = size * unit + no_fraction - no_fraction;
  const double shown = nearest / unit;
  const double below = nearest - static_cast<int>(shown > size);
  const double middle = (below + 0.5) / unit;
  const int half = static_cast<int>(size > middle) - static_cast<int>(size < middle);
  const bool away = rounds_away(rounding, value < 0, half, (static_cast<Whole>(below) & 1) != 0);
  // Adding zero turns -0.0 into 0.0, which is all that a BigDecimal knows.
  return std::copysign((below + static_cast<int>(away && shown != size)) / unit, value) + 0.0;
}

inline double round_cell(Arena& /*arena*/, double value, Whole places, Rounding rounding) {
  if (places >= 0 && places < std::ssize(ten_to_double) && std::abs(value) * ten_to_double[places] < 1e14) {
    return round_short(value, ten_to_double[places], rounding);
  }
  return std::isfinite(value) ? Decimal::from_double(value).with_scale(clamp_places(places), rounding).to_double()
                              : value;
}

inline DecimalCell round_cell(Arena& arena, const DecimalCell& value, Whole places, Rounding rounding) {
  return decimal_cells::round(arena, value, places, rounding);
}

constexpr Whole no_rounding = 7;

Rounding numbered_rule(Whole number) {
  constexpr std::array rules{Rounding::HalfCeiling, Rounding::Up,     Rounding::Down,     Rounding::Ceiling,
                             Rounding::Floor,       Rounding::HalfUp, Rounding::HalfDown, Rounding::HalfEven};
  if (number < -1 || number >= no_rounding) fail(ErrorKind::Data, "{} is not a rounding mode from -1 to 7", number);
  return rules[number + 1];
}

}

Column round_places(const Column& values, const Column& places, Rounding rounding, const std::string& field,
                    RowErrors& errors) {
  return with_numeric_cell(values.type(), [&]<class Cell>(Cell /*kind*/) {
    const auto round = [rounding](Arena& arena, const Cell& cell, Whole count) {
      return round_cell(arena, cell, count, rounding);
    };
    return map_rows<Cell, Whole>(values.type(), {errors, field}, round, values, places);
  });
}

Column round_places(const Column& values, const Column& places, const Column& rules, const std::string& field,
                    RowErrors& errors) {
  return with_numeric_cell(values.type(), [&]<class Cell>(Cell /*kind*/) {
    const auto round = [](Arena& arena, const Cell& cell, Whole count, Whole rule) {
      if (rule != no_rounding) return round_cell(arena, cell, count, numbered_rule(rule));
      if constexpr (PointingCell<Cell>) return Decimal(cell).to_cell(arena);
      return cell;
    };
    return map_rows<Cell, Whole, Whole>(values.type(), {errors, field}, round, values, places, rules);
  });
}

Column round_whole(const Column& values, Rounding rounding, const std::string& field, RowErrors& errors) {
  const auto round = [rounding]<class Cell>(Arena& arena, const Cell& cell) {
    if constexpr (std::is_same_v<Cell, double>) {
      if (rounding == Rounding::Ceiling) return std::ceil(cell);
      if (rounding == Rounding::Floor) return std::floor(cell);
    }
    return round_cell(arena, cell, 0, rounding);
  };
  return map_numbers(round, {errors, field}, values);
}

}
