#include <cmath>

#include "java.h"
#include "samovar/expr/text.h"
#include "samovar/expr/unicode.h"
#include "samovar/sdk/locale.h"
#include "samovar/sdk/number_text.h"
#include "samovar/sdk/regex.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

/// Such as "%-8.2f".
struct Specifier {
  std::string flags;
  std::size_t width;
  std::optional<Whole> precision;
  char conversion;

  bool has(char flag) const { return flags.find(flag) != std::string::npos; }
};

std::string number_text(Exact number, const Specifier& how, const NumberSymbols& symbols) {
  const int places = how.conversion == 'd' ? 0 : static_cast<int>(how.precision.value_or(6));
  const std::string plain =
      (number.sign() < 0 ? -number : number).with_scale(places, Rounding::HalfUp).to_plain_string();
  const std::size_t point = std::min(plain.find('.'), plain.size());
  std::string text;
  for (std::size_t at = 0; at < point; ++at) {
    if (how.has(',') && at > 0 && (point - at) % 3 == 0) text += symbols.grouping;
    text += plain[at];
  }
  if (places > 0) text += symbols.decimal + plain.substr(point + 1);
  if (number.sign() < 0) return "-" + text;
  return how.has('+') ? "+" + text : text;
}

std::string padded(Str text, const Specifier& how) {
  std::string out(text);
  const std::size_t missing = how.width - std::min(how.width, utf16_length(text));
  if (how.has('-')) return out.append(missing, ' ');
  const bool zeros = how.has('0') && text != "null";
  return out.insert(zeros && (text.starts_with('-') || text.starts_with('+')) ? 1 : 0, missing, zeros ? '0' : ' ');
}

Expression unpadded(const JavaValue& value, const Specifier& how, const Conventions& conventions) {
  const Type type = value.held.type();
  const NumberSymbols symbols = number_symbols(conventions);
  const char conversion = static_cast<char>(how.conversion | 0x20);
  if (conversion == 's' || (conversion == 'c' && unboxed(value.type) == "char") ||
      (conversion == 'b' && type == Type::Boolean)) {
    const Expression text = conversion == 'b' ? shown(same_value(value.held, Expression::constant(true)), conventions)
                                              : java_string(value, conventions);
    return lift([most = how.precision.value_or(INT64_MAX)](Str whole) { return utf16_substring(whole, 0, most); })(
        {text});
  }
  if (conversion == 'x' && type == Type::Integer) {
    return lift([mask = unboxed(value.type) == "int" ? UINT32_MAX : UINT64_MAX](Whole bits) {
      return fmt::format("{:x}", bits & mask);
    })({value.held});
  }
  if (conversion == 'f' && type == Type::Number) {
    return lift([=](double x) {
      return std::isfinite(x) ? number_text(Decimal::from_double(x), how, symbols) : java_double_text(x);
    })({value.held});
  }
  if (type != (conversion == 'd' ? Type::Integer : Type::BigNumber) || (conversion != 'd' && conversion != 'f')) {
    refuse_java(fmt::format("the format %{} for a {}", how.conversion, value.type));
  }
  return lift([=](Exact x) { return number_text(x, how, symbols); })(
      {converted(value.held, Type::BigNumber, conventions)});
}

}

Expression java_format(Str pattern, std::span<const JavaValue> arguments, const Conventions& conventions) {
  Matcher matcher(Regex(R"(%(?:(?:([1-9]\d{0,2})\$)?([-+,0]*)(\d{0,4})(?:\.(\d{1,3}))?([a-zA-Z%]))?)"));
  std::vector<Expression> parts;
  std::size_t done = 0;
  Whole taken = 0;
  for (bool found = matcher.find(pattern); found; found = matcher.find_next()) {
    parts.push_back(Expression::constant(pattern.substr(done, matcher.start() - done)));
    done = matcher.end();
    if (!matcher.group(5)) refuse_java("the format " + quote(pattern));
    const auto number = [&](int group) { return parse_integer(matcher.group(group).value_or("")); };
    const Specifier how{std::string(*matcher.group(2)), static_cast<std::size_t>(number(3).value_or(0)), number(4),
                        matcher.group(5)->front()};
    if (how.conversion == '%' || how.conversion == 'n') {
      parts.push_back(Expression::constant(how.conversion == 'n' ? "\n" : "%"));
      continue;
    }
    const Whole place = number(1) ? *number(1) : ++taken;
    if (place > std::ssize(arguments)) fail(ErrorKind::Invalid, "the format {} has too few arguments", quote(pattern));
    Expression text = java_string({unpadded(arguments[place - 1], how, conventions), "String"}, conventions);
    if (how.conversion < 'a') text = on_text(upper_case, conventions)({text});
    parts.push_back(lift([how](Str shown) { return padded(shown, how); })({text}));
  }
  parts.push_back(Expression::constant(pattern.substr(done)));
  return joined(std::move(parts));
}

}
