#include <algorithm>
#include <chrono>
#include <cmath>

#include "document.h"
#include "samovar/error.h"
#include "samovar/sdk/number_text.h"
#include "samovar/sdk/regex.h"
#include "samovar/sdk/strings.h"

namespace samovar::yaml {
namespace {

using Kind = Node::Kind;

std::optional<bool> boolean_of(std::string_view text) {
  for (const std::string_view word : {"true", "yes", "on"}) {
    if (equals_ignoring_case(text, word)) return true;
  }
  for (const std::string_view word : {"false", "no", "off"}) {
    if (equals_ignoring_case(text, word)) return false;
  }
  return {};
}

std::optional<Decimal> whole_number_of(std::string_view text) {
  static const Regex form("[-+]?(?:0|[1-9][0-9]*|0[0-7]+|0x[0-9a-fA-F]+|0b[01]+)");
  if (text.size() > 1000 || !form.matches(text)) return {};
  const bool is_negative = text.starts_with('-');
  text.remove_prefix(text.find_first_not_of("-+"));
  const int base = text.starts_with("0x") ? 16 : text.starts_with("0b") ? 2 : text.starts_with('0') ? 8 : 10;
  Decimal number;
  for (const char digit : text.substr(base == 16 || base == 2 ? 2 : 0)) {
    number = number * Decimal(base) + Decimal(digit <= '9' ? digit - '0' : (digit | 0x20) - 'a' + 10);
  }
  return is_negative ? -number : number;
}

std::optional<double> real_number_of(std::string_view text) {
  static const Regex form(R"([-+]?(?:[0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE]))(?:[eE][-+]?[0-9]+)?)");
  if (text.starts_with('+')) text.remove_prefix(1);
  if (equals_ignoring_case(text, ".inf")) return INFINITY;
  if (equals_ignoring_case(text, "-.inf")) return -INFINITY;
  if (equals_ignoring_case(text, ".nan")) return NAN;
  return form.matches(text) ? parse_double(text) : std::nullopt;
}

/// In UTC unless it has an offset.
std::optional<std::int64_t> date_of(std::string_view text) {
  using namespace std::chrono;
  static const Regex form(R"((\d{4})-(\d\d?)-(\d\d?)(?:(?:[Tt]|[ \t]+)(\d\d?):(\d\d):(\d\d)(?:\.(\d*))?)"
                          R"((?:[ \t]*(?:Z|([-+])(\d\d?)(?::(\d\d))?))?)?)");
  if (text.size() < 8 || text[4] != '-') return {};
  Matcher matcher(form);
  if (!matcher.matches(text)) return {};
  const auto part = [&](std::size_t group) {
    return static_cast<int>(*parse_integer(matcher.group(group).value_or("0")));
  };
  const year_month_day date = year(part(1)) / part(2) / part(3);
  if (!date.ok()) return {};
  const milliseconds fraction(*parse_integer(fmt::format("{:0<3.3}", matcher.group(7).value_or(""))));
  const minutes offset = (hours(part(9)) + minutes(part(10))) * (matcher.group(8) == "-" ? -1 : 1);
  return (sys_days(date).time_since_epoch() + hours(part(4)) + minutes(part(5)) + seconds(part(6)) + fraction - offset)
      .count();
}

Value scalar_of(const Node& node) {
  if (node.kind == Kind::Quoted || node.text.empty()) return node.text;
  if (const auto truth = boolean_of(node.text)) return *truth;
  if (std::string_view("0123456789+-.").find(node.text[0]) == std::string_view::npos) return node.text;
  if (const auto date = date_of(node.text)) return Value::of_date(*date);
  std::string digits = node.text;
  std::erase(digits, '_');
  if (auto whole = whole_number_of(digits)) return std::move(*whole);
  if (const auto real = real_number_of(digits)) return *real;
  return node.text;
}

std::string scalar_text(const Node& node) {
  if (node.kind == Kind::Null) return "null";
  const Value value = scalar_of(node);
  switch (value.type()) {
    case Type::Boolean: return value.boolean() ? "true" : "false";
    case Type::BigNumber: return value.decimal().to_plain_string();
    case Type::Number: return java_double_text(value.number());
    default: return node.text;
  }
}

/// A text gets quotes if it would be read back as something else.
std::string dumped_scalar(const Node& node) {
  static const Regex plain(R"([^-?:,\[\]{}#&*!|>'"%@`\s~](?:[^:,\[\]{}#\x00-\x1F]*[^:,\[\]{}#\x00-\x20])?)");
  std::string text = scalar_text(node);
  const auto is_text = [&] {
    return scalar_of({Kind::Plain, text}).type() == Type::String && !equals_ignoring_case(text, "null");
  };
  if (plain.matches(text) ? node.kind != Kind::Quoted || is_text() : node.kind != Kind::Quoted && !is_text())
    return text;
  const bool has_control = std::any_of(text.begin(), text.end(), [](unsigned char byte) { return byte < ' '; });
  const char mark = has_control ? '"' : '\'';
  std::string quoted(1, mark);
  for (const char byte : text) {
    if (byte == mark || (has_control && byte == '\\')) quoted += has_control ? '\\' : mark;
    quoted += static_cast<unsigned char>(byte) < ' ' ? fmt::format("\\x{:02x}", static_cast<int>(byte))
                                                     : std::string(1, byte);
  }
  return quoted + mark;
}

bool is_container(const Node& node) { return node.kind == Kind::List || node.kind == Kind::Map; }

/// On one line. Kettle shows maps in three ways, which differ in their punctuation.
template <class Show>
std::string joined(const Node& node, std::string_view colon, std::string_view comma, const Show& show) {
  const bool is_map = node.kind == Kind::Map;
  std::string text = is_map ? "{" : "[";
  for (std::size_t at = 0; at < node.items.size(); ++at) {
    if (at > 0) text += is_map && at % 2 == 1 ? colon : comma;
    text += show(*node.items[at]);
  }
  return text + (is_map ? "}" : "]");
}

std::string flow_text(const Node& node) {
  return is_container(node) ? joined(node, ": ", ", ", flow_text) : dumped_scalar(node);
}

std::string java_text(const Node& node) {
  return is_container(node) ? joined(node, "=", ", ", java_text) : scalar_text(node);
}

std::string map_text(const Node& node) {
  return node.kind == Kind::Map ? joined(node, ":  ", ",", map_text) : java_text(node);
}

/// A list or map of nothing but scalars takes one line, and any other a line for each item.
std::string dump(const Node& node, const std::string& indent) {
  if (node.height <= 1) return flow_text(node) + "\n";
  std::string text;
  for (std::size_t at = 0; at < node.items.size(); ++at) {
    if (at > 0) text += indent;
    if (node.kind == Kind::List) {
      text += "- " + dump(*node.items[at], indent + "  ");
      continue;
    }
    text += flow_text(*node.items[at]) + ":";
    const Node& value = *node.items[++at];
    const std::string inner = indent + (value.kind == Kind::Map ? "  " : "");
    text += (value.height <= 1 ? " " : "\n" + inner) + dump(value, inner);
  }
  return text;
}

}

Value value_of(const Node& node) {
  if (node.kind == Kind::Null) return {};
  return is_container(node) ? Value(text_of(node)) : scalar_of(node);
}

std::string text_of(const Node& node) { return node.kind == Kind::List ? dump(node, "") : map_text(node); }

}
