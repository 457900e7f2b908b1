#include "formula.h"
#include "samovar/expr/arithmetic.h"

namespace samovar {
namespace {

using Arguments = FormulaFunction::Arguments;
constexpr std::size_t many = FormulaFunction::many;

Expression ended(const Expression& value, Relation relation, int outcome) {
  return Expression::compare(Expression::outcome(value), relation, Expression::constant(outcome));
}

FormulaFunction ending(Relation relation, int outcome) {
  return {1, 1, {Type::None}, [=](const Arguments& in) { return ended(in[0], relation, outcome); }};
}

Expression has_type(const Expression& value, bool (*fits)(Type)) {
  return fits(value.type()) ? ended(value, Relation::Equal, Expression::has_value) : Expression::constant(false);
}

FormulaFunction type_test(bool (*fits)(Type)) {
  return {1, 1, {Type::None}, [=](const Arguments& in) { return has_type(in[0], fits); }};
}

bool is_text(Type type) { return type == Type::String; }
bool is_number(Type type) { return is_numeric(type) || is_temporal(type); }

FormulaFunction connective(Expression (*join)(const Expression&, const Expression&)) {
  return {1, many, {Type::Boolean}, [=](const Arguments& in) { return fold(in, join); }};
}

FormulaFunction counter(Expression (*counts)(const Expression&)) {
  return {
      1, many, {Type::None}, [=](Arguments in) {
        for (Expression& term : in)
          term = Expression::choice(counts(term), {Expression::constant(0), Expression::constant(1)});
        return fold(in, [](const Expression& a, const Expression& b) { return binary(Type::Integer, add)({a, b}); });
      }};
}

FormulaFunction fixed(const Value& value) {
  return {0, 0, {}, [=](const Arguments& /*none*/) { return Expression::constant(value); }};
}

}

FormulaFunctions formula_logic_functions(const Conventions& conventions) {
  const auto is_among = [&conventions](const Arguments& in) {
    Arguments tests;
    for (const Expression& other : std::span(in).subspan(1)) {
      tests.push_back(formula_comparison(in[0], Relation::Equal, other, conventions));
    }
    return fold(tests, either);
  };
  return {
      {"TRUE", fixed(true)},
      {"FALSE", fixed(false)},
      {"NA", fixed({})},
      {"NULL", fixed({})},
      {"AND", connective(both)},
      {"OR", connective(either)},
      {"XOR", connective([](const Expression& a, const Expression& b) {
         return Expression::compare(a, Relation::NotEqual, b);
       })},
      {"NOT", {1, 1, {Type::Boolean}, [](const Arguments& in) { return negation(in[0]); }}},
      {"IN", {2, many, {Type::None}, is_among}},
      {"EQUALS", {2, 2, {Type::None}, is_among}},
      {"ISBLANK", {1, 1, {Type::None}, [](const Arguments& in) { return is_null(in[0]); }}},
      {"ISNA", ending(Relation::Equal, Expression::is_null)},
      {"ISERR", ending(Relation::Equal, Expression::has_failed)},
      {"ISERROR", ending(Relation::NotEqual, Expression::has_value)},
      {"ISTEXT", type_test(is_text)},
      {"ISNONTEXT", {1, 1, {Type::None}, [](const Arguments& in) { return negation(has_type(in[0], is_text)); }}},
      {"ISNUMBER", type_test(is_number)},
      {"ISLOGICAL", type_test([](Type type) { return type == Type::Boolean; })},
      {"ISREF", {1, 1, {Type::None}, [](const Arguments& in) { return Expression::constant(in[0].is_field()); }}},
      {"COUNT", counter([](const Expression& value) { return has_type(value, is_number); })},
      {"COUNTA",
       counter([](const Expression& value) { return ended(value, Relation::NotEqual, Expression::is_null); })},
      {"COUNTBLANK", counter(is_null)},
      {"ERROR", {lift([](Str message, Whole /*code*/) -> Str { fail(ErrorKind::Data, "{}", quote(message)); }), {0}}},
  };
}

}
