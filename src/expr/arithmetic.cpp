#include "samovar/expr/arithmetic.h"

#include <cmath>

#include "expr/decimal_cells.h"
#include "expr/numeric_kernel.h"
#include "samovar/sdk/number_text.h"
#include "value/digits.h"

namespace samovar {
namespace {

using Whole = std::int64_t;
using Exact = const DecimalCell&;

[[noreturn]] void fail_overflow(Whole a, char sign, Whole b) {
  fail_integer_range(fmt::format("{} {} {}", a, sign, b));
}

void check_divisor(Whole divisor) {
  if (divisor == 0) fail(ErrorKind::Data, "division by zero");
}

template <bool Subtract>
struct Sum {
  Whole operator()(Arena& /*arena*/, Whole a, Whole b) const {
    Whole sum = 0;
    if (Subtract ? __builtin_sub_overflow(a, b, &sum) : __builtin_add_overflow(a, b, &sum)) {
      fail_overflow(a, Subtract ? '-' : '+', b);
    }
    return sum;
  }
  double operator()(Arena& /*arena*/, double a, double b) const { return Subtract ? a - b : a + b; }
  DecimalCell operator()(Arena& arena, Exact a, Exact b) const { return decimal_cells::add(arena, a, b, Subtract); }
};

struct Product {
  Whole operator()(Arena& /*arena*/, Whole a, Whole b) const {
    Whole product = 0;
    if (__builtin_mul_overflow(a, b, &product)) fail_overflow(a, '*', b);
    return product;
  }
  double operator()(Arena& /*arena*/, double a, double b) const { return a * b; }
  DecimalCell operator()(Arena& arena, Exact a, Exact b) const { return decimal_cells::multiply(arena, a, b); }
};

struct Quotient {
  DivisionRule rule;

  Whole operator()(Arena& /*arena*/, Whole a, Whole b) const {
    check_divisor(b);
    if (a == INT64_MIN && b == -1) fail_overflow(a, '/', b);
    return a / b;
  }
  double operator()(Arena& /*arena*/, double a, double b) const { return a / b; }
  DecimalCell operator()(Arena& arena, Exact a, Exact b) const { return decimal_cells::divide(arena, a, b, rule); }
};

struct Remainder {
  Whole operator()(Arena& /*arena*/, Whole a, Whole b) const {
    check_divisor(b);
    return b == -1 ? 0 : a % b;
  }
  double operator()(Arena& /*arena*/, double a, double b) const { return std::fmod(a, b); }
  DecimalCell operator()(Arena& arena, Exact a, Exact b) const { return decimal_cells::remainder(arena, a, b); }
};

struct Magnitude {
  Whole operator()(Arena& arena, Whole value) const { return Product{}(arena, value, value < 0 ? Whole{-1} : 1); }
  double operator()(Arena& /*arena*/, double value) const { return std::abs(value); }
  DecimalCell operator()(Arena& arena, Exact cell) const {
    const Decimal value(cell);
    return (value.sign() < 0 ? -value : value).to_cell(arena);
  }
};

double as_double(Whole value) { return static_cast<double>(value); }
double as_double(double value) { return value; }
double as_double(Exact cell) { return Decimal(cell).to_double(); }

template <class Cell>
Cell root_as(Arena& arena, double square) {
  const double root = std::sqrt(square);
  if constexpr (std::is_same_v<Cell, DecimalCell>) {
    return Decimal::from_double(root).to_cell(arena);
  } else if constexpr (std::is_same_v<Cell, Whole>) {
    return cut_to_integer(round_half_ceiling(root));
  } else {
    return root;
  }
}

}

Column add(const Column& a, const Column& b, const std::string& field, RowErrors& errors) {
  return map_numbers(Sum<false>{}, {errors, field}, a, b);
}

Column subtract(const Column& a, const Column& b, const std::string& field, RowErrors& errors) {
  return map_numbers(Sum<true>{}, {errors, field}, a, b);
}

Column multiply(const Column& a, const Column& b, const std::string& field, RowErrors& errors) {
  return map_numbers(Product{}, {errors, field}, a, b);
}

Column divide(const Column& a, const Column& b, DivisionRule rule, const std::string& field, RowErrors& errors) {
  return map_numbers(Quotient{rule}, {errors, field}, a, b);
}

Column remainder(const Column& a, const Column& b, const std::string& field, RowErrors& errors) {
  return map_numbers(Remainder{}, {errors, field}, a, b);
}

Column absolute(const Column& values, const std::string& field, RowErrors& errors) {
  return map_numbers(Magnitude{}, {errors, field}, values);
}

Column square_root(const Column& values, const std::string& field, RowErrors& errors) {
  const auto root = []<class Cell>(Arena& arena, const Cell& cell) {
    const double value = as_double(cell);
    if (!(value >= 0)) fail(ErrorKind::Data, "{} has no square root", java_double_text(value));
    return root_as<Cell>(arena, value);
  };
  return map_numbers(root, {errors, field}, values);
}

Column hypotenuse(const Column& a, const Column& b, const std::string& field, RowErrors& errors) {
  const auto length = []<class Cell>(Arena& arena, const Cell& x, const Cell& y) {
    return root_as<Cell>(arena, as_double(x) * as_double(x) + as_double(y) * as_double(y));
  };
  return map_numbers(length, {errors, field}, a, b);
}

}
