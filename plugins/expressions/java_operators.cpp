#include <algorithm>
#include <array>
#include <cmath>

#include "java.h"
#include "samovar/expr/arithmetic.h"
#include "samovar/expr/combine.h"
#include "samovar/expr/unicode.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

using Bits = std::uint64_t;

constexpr std::array<Str, 6> primitives{"boolean", "char", "int", "long", "float", "double"};
constexpr std::array<Str, 6> boxes{"Boolean", "Character", "Integer", "Long", "Float", "Double"};
constexpr int int_rank = 2;
constexpr int long_rank = 3;

Str swapped(Str type, const std::array<Str, 6>& from, const std::array<Str, 6>& to) {
  for (std::size_t i = 0; i < from.size(); ++i) {
    if (from[i] == type) return to[i];
  }
  return type;
}

std::string promoted(Str a, Str b) {
  return std::string(primitives[std::max({int_rank, numeric_rank(a), numeric_rank(b)})]);
}

template <class Integer>
Whole saturated(double value) {
  using Limits = std::numeric_limits<Integer>;
  if (std::isnan(value)) return 0;
  if (value <= static_cast<double>(Limits::min())) return Limits::min();
  return value >= static_cast<double>(Limits::max()) ? Limits::max() : static_cast<Integer>(value);
}

template <class Narrow, class Wide>
Wide narrowed(Wide value) {
  return static_cast<Wide>(static_cast<Narrow>(value));
}

Whole nonzero(Whole divisor) {
  if (divisor == 0) fail(ErrorKind::Data, "division by zero");
  return divisor;
}

/// On longs, which wrap round.
Function whole_operator(Str symbol, bool is_int) {
  const int mask = is_int ? 31 : 63;
  if (symbol == "<<") return lift([mask](Whole a, Whole b) { return a << (b & mask); });
  if (symbol == ">>") return lift([mask](Whole a, Whole b) { return a >> (b & mask); });
  switch (symbol[0]) {
    case '>':
      return lift([mask](Whole a, Whole b) { return static_cast<Whole>((a & ~Bits{} >> (63 - mask)) >> (b & mask)); });
    case '+': return lift([](Whole a, Whole b) { return static_cast<Whole>(static_cast<Bits>(a) + b); });
    case '-': return lift([](Whole a, Whole b) { return static_cast<Whole>(static_cast<Bits>(a) - b); });
    case '*': return lift([](Whole a, Whole b) { return static_cast<Whole>(static_cast<Bits>(a) * b); });
    case '/':
      return lift(
          [](Whole a, Whole b) { return b == -1 ? static_cast<Whole>(-static_cast<Bits>(a)) : a / nonzero(b); });
    case '%': return binary(Type::Integer, remainder);
    case '&': return lift([](Whole a, Whole b) { return a & b; });
    case '|': return lift([](Whole a, Whole b) { return a | b; });
    default: return lift([](Whole a, Whole b) { return a ^ b; });
  }
}

Function real_operator(char symbol) {
  switch (symbol) {
    case '+': return binary(Type::Number, add);
    case '-': return binary(Type::Number, subtract);
    case '*': return binary(Type::Number, multiply);
    case '/': return lift([](double a, double b) { return a / b; });
    default: return binary(Type::Number, remainder);
  }
}

[[noreturn]] void fail_operands(Str symbol, const JavaValue& left, const JavaValue& right) {
  fail(ErrorKind::Invalid, "the operator {} does not apply to {} and {}", symbol, left.type, right.type);
}

bool is_truth(const JavaValue& value) { return unboxed(value.type) == "boolean"; }

/// Objects compare by value, where Java would compare their identity.
Expression equality(Str symbol, const JavaValue& left, const JavaValue& right) {
  if (left.type == "null" || right.type == "null") return is_null(left.type == "null" ? right.held : left.held);
  if (left.type != right.type) fail_operands(symbol, left, right);
  return same_value(left.held, right.held);
}

Expression logic(Str symbol, const Expression& left, const Expression& right) {
  if (symbol == "&&") return both(left, right);
  if (symbol == "||") return either(left, right);
  if (symbol == "&") return lift([](bool a, bool b) { return a && b; })({left, right});
  if (symbol == "|") return lift([](bool a, bool b) { return a || b; })({left, right});
  return Expression::compare(left, symbol == "==" ? Relation::Equal : Relation::NotEqual, right);
}

JavaValue arithmetic(Str symbol, const JavaValue& left, const JavaValue& right) {
  const bool shifts = symbol.size() > 1;
  const std::string type = promoted(left.type, shifts ? left.type : right.type);
  const bool whole = numeric_rank(promoted(left.type, right.type)) <= long_rank;
  if (!whole && Str("+-*/%").find(symbol) == Str::npos) fail_operands(symbol, left, right);
  const Function apply = whole ? whole_operator(symbol, type == "int") : real_operator(symbol[0]);
  return {cast_number({apply({cast_number(left, type), cast_number(right, type)}), whole ? "long" : "double"}, type),
          type};
}

}

Type held_type(Str type) {
  if (numeric_rank(type) > long_rank) return Type::Number;
  if (numeric_rank(type) > 0 || type == "RoundingMode") return Type::Integer;
  if (unboxed(type) == "boolean") return Type::Boolean;
  if (type == "BigDecimal") return Type::BigNumber;
  if (type.ends_with("[]") || type == "List") return Type::Binary;
  return type == "Date" || type == "Timestamp" ? *find_type(type) : Type::String;
}

Str unboxed(Str type) { return swapped(type, boxes, primitives); }

Str boxed(Str type) { return swapped(type, primitives, boxes); }

int numeric_rank(Str type) {
  return static_cast<int>((std::find(primitives.begin(), primitives.end(), unboxed(type)) - primitives.begin()) %
                          std::ssize(primitives));
}

Expression not_null(const Expression& value) {
  const auto check = [](const Operands& in) {
    for (std::size_t row = 0; in[0].validity() != nullptr && row < in.rows; ++row) {
      if (in[0].is_null(row)) Blame{in.errors, in.field}.add(row, "a null is used as a value (NullPointerException)");
    }
    return in[0];
  };
  return Expression::call(value.type(), check, {value});
}

Expression cast_number(const JavaValue& value, Str to) {
  const Str from = unboxed(value.type);
  Expression number = from == value.type ? value.held : not_null(value.held);
  if (from == to) return number;
  const bool whole = numeric_rank(from) <= long_rank;
  if (to == "float")
    return whole ? lift([](Whole x) -> double { return static_cast<float>(x); })({number})
                 : on_double(narrowed<float>)({number});
  if (to == "double") return whole ? lift([](Whole x) { return static_cast<double>(x); })({number}) : number;
  if (!whole) number = lift(to == "long" ? saturated<Whole> : saturated<std::int32_t>)({number});
  if (to == "long") return number;
  if (to == "int") return lift(narrowed<std::int32_t, Whole>)({number});
  if (to == "char") return lift(narrowed<char16_t, Whole>)({number});
  return lift(to == "short" ? narrowed<std::int16_t, Whole> : narrowed<std::int8_t, Whole>)({number});
}

Expression java_string(const JavaValue& value, const Conventions& conventions) {
  if (value.type == "null") return Expression::constant("null");
  if (held_type(value.type) == Type::Binary || value.type.ends_with("Format"))
    refuse_java("the text of a " + value.type);
  Expression text = value.held;
  if (unboxed(value.type) == "char") {
    text = lift([](Whole unit) { return to_utf8(std::u16string(1, static_cast<char16_t>(unit))); })({text});
  } else if (unboxed(value.type) == "float") {
    // A float shows as the double that has its shortest digits.
    text =
        on_double([](double x) { return parse_double(fmt::format("{}", static_cast<float>(x))).value_or(x); })({text});
  }
  const auto or_null = [](const Operands& in) { return coalesce(in[0], in[1]); };
  return Expression::call(Type::String, or_null, {shown(text, conventions), Expression::constant("null")});
}

Expression same_value(const Expression& left, const Expression& right) {
  const auto settle = [](const Operands& in) {
    if (in[0].validity() == nullptr) return in[0];
    ColumnBuilder result(Type::Boolean, in.rows);
    for (std::size_t row = 0; row < in.rows; ++row) {
      result.cells<bool>()[row] = in[0].cells<bool>()[row] || (in[1].is_null(row) && in[2].is_null(row));
    }
    return result.finish();
  };
  return Expression::call(Type::Boolean, settle, {Expression::compare(left, Relation::Equal, right), left, right});
}

JavaValue java_unary(Str symbol, const JavaValue& operand) {
  if (symbol == "!" ? !is_truth(operand) : numeric_rank(operand.type) == 0) {
    fail(ErrorKind::Invalid, "the operator {} does not apply to {}", symbol, operand.type);
  }
  if (symbol == "!") return {negation(not_null(operand.held)), "boolean"};
  return arithmetic(symbol == "~" ? "^" : "*", operand, {Expression::constant(symbol == "+" ? 1 : -1), "int"});
}

JavaValue java_binary(Str symbol, const JavaValue& left, const JavaValue& right) {
  const bool equates = symbol == "==" || symbol == "!=";
  const bool objects = boxed(left.type) == left.type && boxed(right.type) == right.type;
  if (equates && objects) {
    const Expression same = equality(symbol, left, right);
    return {symbol == "==" ? same : negation(same), "boolean"};
  }
  if (is_truth(left) && is_truth(right) && (equates || Str("&|^").find(symbol[0]) != Str::npos)) {
    return {logic(symbol, not_null(left.held), not_null(right.held)), "boolean"};
  }
  if (numeric_rank(left.type) == 0 || numeric_rank(right.type) == 0 || symbol == "&&" || symbol == "||")
    fail_operands(symbol, left, right);
  const auto relation = relation_of(symbol);
  if (!relation) return arithmetic(symbol, left, right);
  const std::string type = promoted(left.type, right.type);
  return {Expression::compare(cast_number(left, type), *relation, cast_number(right, type)), "boolean"};
}

JavaValue java_conditional(const JavaValue& test, const JavaValue& yes, const JavaValue& no) {
  if (!is_truth(test)) fail(ErrorKind::Invalid, "the condition before ? is a {}, not a boolean", test.type);
  const auto pick = [&](const Expression& a, const Expression& b, Str type) {
    return JavaValue{Expression::choice(not_null(test.held), {b, a}), std::string(type)};
  };
  if (yes.type == no.type) return pick(yes.held, no.held, yes.type);
  if (yes.type == "null") return pick(Expression::null(no.held.type()), no.held, boxed(no.type));
  if (no.type == "null") return pick(yes.held, Expression::null(yes.held.type()), boxed(yes.type));
  if (unboxed(yes.type) == unboxed(no.type)) return pick(not_null(yes.held), not_null(no.held), unboxed(yes.type));
  if (numeric_rank(yes.type) == 0 || numeric_rank(no.type) == 0) fail_operands("?:", yes, no);
  const std::string type = promoted(yes.type, no.type);
  return pick(cast_number(yes, type), cast_number(no, type), type);
}

}
