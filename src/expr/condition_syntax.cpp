#include <algorithm>
#include <cctype>

#include "samovar/error.h"
#include "samovar/expr/condition.h"
#include "samovar/sdk/options.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

using Function = Condition::Function;
using Join = Condition::Join;

constexpr int max_nesting = 100;

/// A name comes before any that it starts with.
constexpr Choice<Function> function_names[] = {
    {"<>", Function::NotEqual},
    {"<=", Function::LessOrEqual},
    {">=", Function::GreaterOrEqual},
    {"=", Function::Equal},
    {"<", Function::Less},
    {">", Function::Greater},
    {"REGEXP", Function::Regexp},
    {"IS NULL", Function::IsNull},
    {"IS NOT NULL", Function::IsNotNull},
    {"IN LIST", Function::InList},
    {"CONTAINS", Function::Contains},
    {"STARTS WITH", Function::StartsWith},
    {"ENDS WITH", Function::EndsWith},
    {"LIKE", Function::Like},
    {"TRUE", Function::True},
};

Condition::Constant constant_from_xml(XmlNode node) {
  Condition::Constant constant;
  const auto number = [&](std::string_view tag) {
    return static_cast<int>(parse_integer(node.text(tag)).value_or(-1));
  };
  constant.field.type = find_type(node.text("type")).value_or(Type::String);
  constant.field.length = number("length");
  constant.field.precision = number("precision");
  constant.field.mask = node.text("mask");
  const std::string_view text = constant.field.type == Type::String ? node.text("text") : strip(node.text("text"));
  if (!node.flag("isnull") && !text.empty()) constant.text = text;
  return constant;
}

void read_join(std::string_view name, Condition& term) {
  const std::string join = lower_ascii(strip(name));
  if (join.starts_with("or")) term.join = Join::Or;
  if (join == "xor") term.join = Join::Xor;
  if (join == "not") term.join = Join::Ignored;  // filter-rows-nested-and-negated
  if (join.ends_with(" not")) term = {.join = term.join, .negated = true, .terms = {term}};
}

class TextParser {
 public:
  explicit TextParser(std::string_view text) : text_(text), rest_(strip(text)) {}

  Condition run() {
    Condition condition = any_of();
    if (!rest_.empty()) expected("AND, OR or the end");
    return condition;
  }

 private:
  static bool is_name_byte(char byte) {
    const auto value = static_cast<unsigned char>(byte);
    return std::isalnum(value) != 0 || value >= 0x80 || byte == '_' || byte == '.';
  }

  [[noreturn]] void expected(std::string_view what) const {
    fail(ErrorKind::Invalid, "cannot read the condition {}: expected {} {}", quote(strip(text_)), what,
         rest_.empty() ? "at its end" : "at " + quote(rest_));
  }

  std::string_view take(std::size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_ = strip(rest_.substr(taken.size()));
    return taken;
  }

  /// Whole words in any case, with any blanks between them.
  bool accept(std::string_view words) {
    const std::string_view before = rest_;
    for (const std::string_view word : split(words, ' ')) {
      const bool runs_on = is_name_byte(word.back()) && rest_.size() > word.size() && is_name_byte(rest_[word.size()]);
      if (runs_on || !equals_ignoring_case(take(word.size()), word)) {
        rest_ = before;
        return false;
      }
    }
    return true;
  }

  void expect(std::string_view words) {
    if (!accept(words)) expected(quote(words));
  }

  Condition any_of() {
    if (++depth_ > max_nesting) expected(fmt::format("at most {} levels of parentheses", max_nesting));
    Condition list{.terms = {all_of()}};
    for (bool exclusive = false; (exclusive = accept("XOR")) || accept("OR") || accept("||");) {
      list.terms.push_back(all_of());
      list.terms.back().join = exclusive ? Join::Xor : Join::Or;
    }
    --depth_;
    return list;
  }

  Condition all_of() {
    Condition list{.terms = {factor()}};
    while (accept("AND") || accept("&&")) list.terms.push_back(factor());
    return list;
  }

  Condition factor() {
    bool negated = false;
    while (accept("NOT") || accept("!")) negated = !negated;
    const bool grouped = accept("(");
    Condition condition = grouped ? any_of() : test();
    if (grouped) expect(")");
    condition.negated = condition.negated != negated;
    return condition;
  }

  Condition test() {
    if (accept("TRUE")) return {.function = Function::True};
    if (accept("FALSE")) return {.negated = true, .function = Function::True};
    Condition test{.left = name()};
    test.negated = accept("NOT");
    if (accept("BETWEEN")) return between(test);
    if (accept("IN (")) return one_of(test);
    test.function = function();
    if (test.function != Function::IsNull && test.function != Function::IsNotNull) read_right_side(test);
    return test;
  }

  Function function() {
    if (accept("==")) return Function::Equal;
    if (accept("!=")) return Function::NotEqual;
    for (const auto& known : function_names) {
      if (known.value != Function::True && accept(known.code)) return known.value;
    }
    expected("a comparison such as =, >, LIKE or IS NULL");
  }

  Condition against(const Condition& subject, Function function, Join join) {
    Condition term{.join = join, .left = subject.left, .function = function};
    read_right_side(term);
    return term;
  }

  Condition between(const Condition& subject) {
    Condition list{.negated = subject.negated, .terms = {against(subject, Function::GreaterOrEqual, Join::And)}};
    expect("AND");
    list.terms.push_back(against(subject, Function::LessOrEqual, Join::And));
    return list;
  }

  Condition one_of(const Condition& subject) {
    Condition list{.negated = subject.negated};
    do {
      list.terms.push_back(against(subject, Function::Equal, Join::Or));
    } while (accept(","));
    expect(")");
    return list;
  }

  /// Reads up to `closer`, which stands for itself when doubled.
  std::string enclosed(char closer) {
    std::string content;
    for (std::size_t at = 1; at < rest_.size(); ++at) {
      if (rest_[at] == closer && (++at == rest_.size() || rest_[at] != closer)) {
        take(at);
        return content;
      }
      content += rest_[at];
    }
    expected(fmt::format("a closing {}", closer));
  }

  std::string name() {
    if (rest_.starts_with('[')) return enclosed(']');
    if (rest_.starts_with('`') || rest_.starts_with('"')) return enclosed(rest_.front());
    const auto size = std::find_if_not(rest_.begin(), rest_.end(), is_name_byte) - rest_.begin();
    if (size == 0) expected("a field's name");
    return std::string(take(size));
  }

  void read_right_side(Condition& test) {
    const auto set = [&](Type type, std::optional<std::string> text) {
      test.constant = {.field = {.name = "constant", .type = type}, .text = std::move(text), .untyped = true};
    };
    const std::string_view number = rest_.substr(0, rest_.find_first_not_of("+-.0123456789eE"));
    if (rest_.empty()) expected("a value or a field's name");
    if (rest_.starts_with('\'') || rest_.starts_with('"')) {
      set(Type::String, enclosed(rest_.front()));
    } else if (parse_double(number) && accept(number)) {
      set(Type::BigNumber, std::string(number));
    } else if (const bool truth = accept("TRUE"); truth || accept("FALSE")) {
      set(Type::Boolean, truth ? "Y" : "N");
    } else if (accept("NULL")) {
      set(Type::String, std::nullopt);
    } else {
      test.right = name();
    }
  }

  std::string_view text_;
  std::string_view rest_;
  int depth_ = 0;
};

}

Function Condition::function_named(std::string_view name) {
  for (const auto& known : function_names) {
    if (equals_ignoring_case(strip(name), known.code)) return known.value;
  }
  return Function::Equal;
}

Condition Condition::parse(std::string_view text) { return TextParser(text).run(); }

Condition Condition::from_xml(XmlNode node) {
  if (const std::string_view text = strip(node.text()); node.children().empty() && !text.empty()) {
    // Metadata injection hands over the element as text.
    return text.starts_with("<condition") ? from_xml(XmlDocument::parse(text, "the condition").root()) : parse(text);
  }
  Condition condition{.negated = node.flag("negated")};
  for (const XmlNode child : node.children("conditions/condition")) {
    condition.terms.push_back(from_xml(child));
    if (condition.terms.size() > 1) read_join(child.text("operator"), condition.terms.back());
  }
  if (!condition.terms.empty()) return condition;
  condition.left = node.text("leftvalue");
  condition.function = function_named(node.text("function"));
  condition.right = node.text("rightvalue");
  if (const XmlNode value = node.child("value")) condition.constant = constant_from_xml(value);
  return condition;
}

}
