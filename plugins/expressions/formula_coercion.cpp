#include "formula.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

/// Failures are reported without an exception, since ISERR(VALUE(...)) is the usual test for a number.
Column read_numbers(const Operands& in) {
  ColumnBuilder numbers(Type::BigNumber);
  for (std::size_t row = 0; row < in.rows; ++row) {
    if (in[0].is_null(row)) {
      numbers.append_null();
    } else if (const Str text = strip(in[0].cells<Text>()[row].view()); const auto number = Decimal::parse(text)) {
      numbers.append_cell(number->to_cell(numbers.arena()));
    } else {
      numbers.append_null();
      Blame{in.errors, in.field}.add(row, quote(text) + " is not a number");
    }
  }
  return numbers.finish();
}

Expression as_decimal(const Expression& value, const Conventions& conventions) {
  switch (value.type()) {
    case Type::String: return Expression::call(Type::BigNumber, read_numbers, {value});
    case Type::Date:
    case Type::Timestamp: return serial_of_date(conventions)({converted(value, Type::Date, conventions)});
    case Type::Boolean:
      return Expression::choice(value, {Expression::constant(Decimal(0)), Expression::constant(Decimal(1))});
    default: return converted(value, Type::BigNumber, conventions);
  }
}

/// A Boolean or Date field shows as Java shows it (formula-comparisons-and-concatenation); a computed one does not.
Expression as_text(const Expression& value, const Conventions& conventions) {
  if (value.type() == Type::Boolean && !value.is_field()) {
    return Expression::choice(value, {Expression::constant("FALSE"), Expression::constant("TRUE")});
  }
  if (value.type() == Type::Date && !value.is_field()) {
    return lift([](Str text) { return text.ends_with(" 00:00:00") ? text.substr(0, text.find(' ')) : text; })(
        {date_formatter(conventions)({value, Expression::constant("yyyy-MM-dd HH:mm:ss")})});
  }
  const bool plain = value.type() != Type::Timestamp && value.type() != Type::Binary;
  return plain ? shown(value, conventions) : converted(value, Type::String, conventions);
}

Expression as_logical(const Expression& value, const Conventions& conventions) {
  if (value.type() != Type::String) {
    return Expression::compare(coerce(value, Type::BigNumber, conventions), Relation::NotEqual,
                               Expression::constant(Decimal(0)));
  }
  return lift([](Str text) {
    const bool truth = equals_ignoring_case(text, "true");
    if (!truth && !equals_ignoring_case(text, "false"))
      fail(ErrorKind::Data, "{} is neither TRUE nor FALSE", quote(text));
    return truth;
  })({value});
}

/// Whether a constant BigNumber compares the same as a value of `type`, which saves converting the other side.
bool is_exactly(const Expression& number, Type type) {
  if (number.value() == nullptr || number.value()->type() != Type::BigNumber) return false;
  const Decimal& value = number.value()->decimal();
  return value.precision() <= 15 && value.scale() >= 0 &&
         ((type == Type::Number && value.scale() < 100) || (type == Type::Integer && value.scale() == 0));
}

}

Expression coerce(const Expression& value, Type to, const Conventions& conventions) {
  const Type from = value.type();
  if (to == from || to == Type::None) return value;
  if (from == Type::None) return Expression::null(to);
  switch (to) {
    case Type::String: return as_text(value, conventions);
    case Type::Boolean: return as_logical(value, conventions);
    case Type::Binary:
      return lift([](Str text) {
        List list;
        list.add(text);
        return list;
      })({coerce(value, Type::String, conventions)});
    case Type::Date:
      if (from == Type::Timestamp) return converted(value, to, conventions);
      if (from == Type::String) return date_of_text(conventions)({value});
      return date_of_serial(conventions)({coerce(value, Type::BigNumber, conventions)});
    default: return converted(from == Type::BigNumber ? value : as_decimal(value, conventions), to, conventions);
  }
}

Expression formula_comparison(const Expression& left, Relation relation, const Expression& right,
                              const Conventions& conventions) {
  Type type = Type::BigNumber;
  if (left.type() == right.type() || is_exactly(right, left.type())) {
    type = left.type();
  } else if (is_exactly(left, right.type())) {
    type = right.type();
  } else if (left.type() == Type::String || right.type() == Type::String) {
    type = Type::String;
  }
  return Expression::compare(coerce(left, type, conventions), relation, coerce(right, type, conventions));
}

}
