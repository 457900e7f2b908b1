#include "function.h"

#include <random>

#include "samovar/expr/combine.h"
#include "samovar/expr/text.h"
#include "samovar/expr/unicode.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/date_mask.h"
#include "samovar/sdk/number_mask.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

const DateMask& date_mask(LastCompiled<DateMask>& last, Str pattern, const Conventions& conventions) {
  return last.get(pattern, [&] {
    std::vector<Str> parts = split(pattern, '\0');
    parts.resize(3);
    return DateMask(parts[0], conventions, parts[2], parts[1], true);
  });
}

template <class Number>
Function formatter_of(const Conventions& conventions) {
  return lift([&conventions, last = LastCompiled<NumberMask>()](Number number, Str mask) mutable {
    return last.get(mask, [&] { return NumberMask({.mask = std::string(mask)}, conventions); }).format(Value(number));
  });
}

}

std::vector<Str> List::items() const {
  std::vector<Str> parts = split(bytes, '\xFF');
  parts.pop_back();
  return parts;
}

bool List::contains(Str item) const { return ('\xFF' + bytes).find(fmt::format("\xFF{}\xFF", item)) != Str::npos; }

Function binary(Type type, Column (*kernel)(const Column&, const Column&, const std::string&, RowErrors&)) {
  return {type, {type, type}, [kernel](const Operands& in) { return kernel(in[0], in[1], in.field, in.errors); }};
}

Function on_text(Column (*kernel)(const Column&, const Conventions&), const Conventions& conventions) {
  return {
      Type::String, {Type::String}, [kernel, &conventions](const Operands& in) { return kernel(in[0], conventions); }};
}

Function on_double(double (*function)(double)) { return lift(function); }

Expression converted(const Expression& value, Type to, const Conventions& conventions) {
  if (value.type() == to) return value;
  if (value.type() == Type::None) return Expression::null(to);
  const auto kernel = [&conventions, to, last = std::optional<Converter>()](const Operands& in) mutable {
    // Made again once the name to report is known, which it is not while constants fold.
    if (!last) last.emplace(ValueMeta{.name = in.field, .type = in[0].type()}, to, conventions);
    Column result = last->convert(in[0], in.errors);
    if (in.field.empty()) last.reset();
    return result;
  };
  return Expression::call(to, kernel, {value});
}

Expression shown(const Expression& value, const Conventions& conventions) {
  return value.type() == Type::String ? value : on_text(java_text, conventions)({value});
}

Expression is_null(const Expression& value) {
  const auto kernel = [](const Operands& in) {
    ColumnBuilder result(Type::Boolean, in.rows);
    bool* cells = result.cells<bool>().data();
    const std::uint64_t* bits = in[0].validity();
    for (std::size_t row = 0; row < in.rows; ++row)
      cells[row] = bits != nullptr && (bits[row / 64] >> (row % 64) & 1) == 0;
    return result.finish();
  };
  return Expression::call(Type::Boolean, kernel, {value});
}

Expression negation(const Expression& truth) {
  return Expression::compare(truth, Relation::Equal, Expression::constant(false));
}

Expression both(const Expression& first, const Expression& second) {
  return Expression::choice(first, {Expression::constant(false), second});
}

Expression either(const Expression& first, const Expression& second) {
  return Expression::choice(first, {second, Expression::constant(true)});
}

Expression joined(std::vector<Expression> texts) {
  if (texts.empty()) return Expression::constant("");
  return Expression::call(
      Type::String, [](const Operands& in) { return concatenate(in.columns, in.field, in.errors); }, std::move(texts));
}

std::optional<Relation> relation_of(Str symbol) {
  if (symbol == "=" || symbol == "==") return Relation::Equal;
  if (symbol == "<>" || symbol == "!=") return Relation::NotEqual;
  if (symbol == "<") return Relation::Less;
  if (symbol == "<=") return Relation::LessOrEqual;
  if (symbol == ">") return Relation::Greater;
  return symbol == ">=" ? std::optional(Relation::GreaterOrEqual) : std::nullopt;
}

Expression current_time() {
  return Expression::call(
      Type::Date,
      [](const Operands& in) { return Column::constant(Type::Date, Value::of_date(current_millis()), in.rows); }, {});
}

Expression random_number() {
  const auto kernel = [source = std::mt19937_64(std::random_device()())](const Operands& in) mutable {
    ColumnBuilder result(Type::Number, in.rows);
    for (double& cell : result.cells<double>()) cell = static_cast<double>(source() >> 11) * 0x1p-53;
    return result.finish();
  };
  return Expression::call(Type::Number, kernel, {});
}

Decimal decimal_of_text(Str text) {
  const auto number = Decimal::parse(text);
  if (!number) fail(ErrorKind::Data, "{} is not a number", quote(text));
  return *number;
}

Whole index_of(Str text, Str part, Whole from) {
  const std::size_t at = text.find(part, from > 0 ? text.size() - utf16_substring(text, from, SIZE_MAX).size() : 0);
  return at == Str::npos ? -1 : static_cast<Whole>(utf16_length(text.substr(0, at)));
}

std::string substitute(Str text, Str part, Str replacement, Whole nth) {
  std::string out;
  Whole count = 0;
  for (std::size_t at = text.find(part); at != Str::npos; at = text.find(part)) {
    out.append(text.substr(0, at)).append(nth == 0 || ++count == nth ? replacement : part);
    text.remove_prefix(at + part.size());
    if (out.size() > max_combined_text)
      fail(ErrorKind::Data, "the text would be longer than {} bytes", max_combined_text);
  }
  out.append(text);
  return out;
}

std::string url_encode(Str text, Str encoding) {
  const bool latin = equals_ignoring_case(encoding, "ISO-8859-1");
  if (!latin && !equals_ignoring_case(encoding, "UTF-8"))
    fail(ErrorKind::Unsupported, "an address can be encoded in UTF-8 or ISO-8859-1, not in {}", quote(encoding));
  std::string out;
  for (std::size_t at = 0; at < text.size();) {
    const unsigned code = latin ? next_code_point(text, at) : static_cast<unsigned char>(text[at++]);
    if (code > 0xFF) fail(ErrorKind::Data, "{} cannot be written in {}", quote(text), encoding);
    const bool plain =
        (code | 0x20) - 'a' < 26 || code - '0' < 10 || Str("-_.*").find(static_cast<char>(code)) != Str::npos;
    out += plain ? std::string(1, static_cast<char>(code)) : fmt::format("%{:02X}", code);
  }
  return out;
}

Instant Clock::at(Int128 day, Int128 millis) {
  const Int128 wall = day * millis_per_day + millis;
  if (wall > INT64_MAX / 2 || wall < INT64_MIN / 2) fail(ErrorKind::Data, "the date is out of range");
  return Instant{clock_.instant(static_cast<Whole>(wall))};
}

Instant Clock::at(Whole year, Whole month, Whole day, Int128 millis) {
  const auto fits = [](Whole part) { return part == static_cast<std::int32_t>(part); };
  return at(fits(year) && fits(month) && fits(day) ? day_of(year, month, day) : INT64_MAX, millis);
}

Function date_formatter(const Conventions& conventions) {
  return lift([&conventions, last = LastCompiled<DateMask>()](Instant date, Str mask) mutable {
    return date_mask(last, mask, conventions).format(static_cast<Whole>(date));
  });
}

Function date_parser(const Conventions& conventions) {
  return lift([&conventions, last = LastCompiled<DateMask>()](Str text, Str mask) mutable {
    const auto date = date_mask(last, mask, conventions).parse_date(text);
    if (!date) fail(ErrorKind::Data, "{} is not a date of the form {}", quote(text), quote(split(mask, '\0')[0]));
    return Instant{*date};
  });
}

Function number_formatter(Type type, const Conventions& conventions) {
  return type == Type::Number ? formatter_of<double>(conventions) : formatter_of<Exact>(conventions);
}

}
