#include <cmath>
#include <numbers>

#include "formula.h"
#include "samovar/expr/arithmetic.h"
#include "samovar/expr/decimals.h"

namespace samovar {
namespace {

using Arguments = FormulaFunction::Arguments;
constexpr std::size_t many = FormulaFunction::many;
constexpr Type exact = Type::BigNumber;

Decimal real_result(double value) {
  if (!std::isfinite(value)) fail(ErrorKind::Data, "the result is not a finite number");
  return trim_fraction(Decimal::from_double(value));
}

Function real(double (*function)(double)) {
  return lift([function](double x) { return real_result(function(x)); });
}

Expression reduced(const Arguments& terms, const Function& join) {
  return fold(terms, [&](const Expression& a, const Expression& b) { return join({a, b}); });
}

Expression sum(const Arguments& terms) { return reduced(terms, binary(exact, add)); }

Expression quotient(const Expression& total, std::size_t count) {
  const auto divide = [](const Operands& in) { return long_quotient(in[0], in[1], exact, in.field, in.errors); };
  return Expression::call(exact, divide, {total, Expression::constant(Decimal(count))});
}

Expression average(const Arguments& terms) { return quotient(sum(terms), terms.size()); }

/// Of a sample: (n * the sum of squares - the square of the sum) / (n * (n - 1)).
Expression variance(Arguments terms) {
  const Function times = binary(exact, multiply_keeping_scale);
  const Expression total = sum(terms);
  for (Expression& term : terms) term = times({term, term});
  const Expression squares = times({sum(terms), Expression::constant(Decimal(terms.size()))});
  return quotient(binary(exact, subtract)({squares, times({total, total})}), terms.size() * (terms.size() - 1));
}

FormulaFunction extreme(bool greatest) {
  const Function pick = lift([greatest](Exact a, Exact b) { return (greatest ? a < b : b < a) ? b : a; });
  return {1, many, {exact}, [pick](const Arguments& in) { return reduced(in, pick); }};
}

bool is_odd(Exact value) { return value.with_scale(0, Rounding::Down).remainder(Decimal(2)).sign() != 0; }

/// Away from zero, to the next odd or even number.
Function next_with_parity(bool odd) {
  return lift([odd](Exact value) {
    const Decimal whole = value.with_scale(0, Rounding::Up);
    return is_odd(whole) == odd ? whole : whole + Decimal(value.sign() < 0 ? -1 : 1);
  });
}

Decimal modulo(Exact value, Exact divisor) {
  const Decimal rest = value.remainder(divisor);
  return rest.sign() * divisor.sign() < 0 ? rest + divisor : rest;
}

}

FormulaFunctions formula_math_functions(const Conventions& conventions) {
  const auto number_or_zero = [&conventions](const Arguments& in) {
    if (in[0].type() != Type::String) return coerce(in[0], exact, conventions);
    return lift([](Str text) { return Decimal::parse(text).value_or(Decimal()); })(in);
  };
  const auto round = [](const Operands& in) {
    return round_places(in[0], in[1], Rounding::HalfUp, in.field, in.errors);
  };
  return {
      {"ABS", Function{exact, {exact}, [](const Operands& in) { return absolute(in[0], in.field, in.errors); }}},
      {"INT", Function{exact,
                       {exact},
                       [](const Operands& in) { return round_whole(in[0], Rounding::Floor, in.field, in.errors); }}},
      {"ROUND", {Function{exact, {exact, Type::Integer}, round}, {0}}},
      {"MOD", lift(modulo)},
      {"EVEN", next_with_parity(false)},
      {"ODD", next_with_parity(true)},
      {"ISODD", lift(is_odd)},
      {"ISEVEN", lift([](Exact value) { return !is_odd(value); })},
      {"SUM", {1, many, {exact}, sum}},
      {"SUMA", {1, many, {exact}, sum}},
      {"AVERAGE", {1, many, {exact}, average}},
      {"AVERAGEA", {1, many, {exact}, average}},
      {"VAR", {2, many, {exact}, variance}},
      {"MIN", extreme(false)},
      {"MINA", extreme(false)},
      {"MAX", extreme(true)},
      {"MAXA", extreme(true)},
      {"VALUE", {1, 1, {exact}, [](const Arguments& in) { return in[0]; }}},
      {"N", {1, 1, {Type::None}, number_or_zero}},
      {"PI", {0, 0, {}, [](const Arguments& /*none*/) { return Expression::constant(real_result(std::numbers::pi)); }}},
      {"POWER", lift([](double base, double exponent) { return real_result(std::pow(base, exponent)); })},
      {"LOG", {lift([](double x, double base) { return real_result(std::log10(x) / std::log10(base)); }), {10.0}}},
      {"ATAN2", lift([](double x, double y) { return real_result(std::atan2(y, x)); })},
      {"SQRT", real(std::sqrt)},
      {"EXP", real(std::exp)},
      {"LN", real(std::log)},
      {"LOG10", real(std::log10)},
      {"SIN", real(std::sin)},
      {"COS", real(std::cos)},
      {"ASIN", real(std::asin)},
      {"ACOS", real(std::acos)},
      {"ACOSH", real(std::acosh)},
      {"ATAN", real(std::atan)},
  };
}

}
