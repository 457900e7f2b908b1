#include <array>

#include "path.h"
#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar::json {
namespace {

using Test = Filter::Test;

constexpr std::size_t most_parts = 200;

/// Longer spellings come before those that they start with.
constexpr std::array<std::pair<std::string_view, Test>, 17> operators{{{"===", Test::Same},
                                                                       {"!==", Test::NotSame},
                                                                       {"==", Test::Equal},
                                                                       {"!=", Test::Unequal},
                                                                       {"<=", Test::AtMost},
                                                                       {">=", Test::AtLeast},
                                                                       {"<", Test::Less},
                                                                       {">", Test::Greater},
                                                                       {"=~", Test::Matches},
                                                                       {"in", Test::In},
                                                                       {"nin", Test::NotIn},
                                                                       {"subsetof", Test::SubsetOf},
                                                                       {"anyof", Test::AnyOf},
                                                                       {"noneof", Test::NoneOf},
                                                                       {"contains", Test::Contains},
                                                                       {"size", Test::Size},
                                                                       {"empty", Test::Empty}}};

class PathParser {
 public:
  explicit PathParser(std::string_view text) : whole_(strip(text)) {}

  Path parse() {
    if (whole_.empty()) refuse("a path");
    const bool has_root = whole_.front() == '$' || whole_.front() == '@';
    const std::string completed = has_root ? std::string(whole_.substr(1)) : "." + std::string(whole_);
    rest_ = completed;
    Path path{segments(nullptr), refers_to_root_};
    if (!rest_.empty()) refuse("a dot or a bracket");
    return path;
  }

 private:
  [[noreturn]] void refuse(std::string_view expected) const {
    fail(ErrorKind::Invalid, "the JSON path {} is not valid: expected {} at {}", quote(whole_), expected,
         rest_.empty() ? "its end" : quote(rest_));
  }

  void count_part() {
    if (++parts_ > most_parts)
      fail(ErrorKind::Invalid, "the JSON path {} has over {} parts", quote(whole_), most_parts);
  }

  std::string_view take(std::size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  void skip_blanks() { take(rest_.find_first_not_of(" \t\r\n")); }
  bool skip(std::string_view word) {
    return equals_ignoring_case(rest_.substr(0, word.size()), word) && !take(word.size()).empty();
  }
  bool accept(std::string_view word) {
    skip_blanks();
    return skip(word);
  }
  void expect(std::string_view word) {
    if (!accept(word)) refuse(quote(word));
  }
  bool is_at_quote() const { return rest_.starts_with('\'') || rest_.starts_with('"'); }

  /// The size of the text from the mark at `from` to the next one that is not escaped.
  std::size_t enclosed_size(std::size_t from) const {
    for (std::size_t at = from + 1; at < rest_.size(); at += rest_[at] == '\\' ? 2 : 1) {
      if (rest_[at] == rest_[from]) return at + 1 - from;
    }
    refuse("a closing " + std::string(1, rest_[from]));
  }

  /// `operand` is null outside filters.
  std::vector<Segment> segments(Operand* operand) {
    std::vector<Segment> all;
    while (rest_.starts_with('.') || rest_.starts_with('[')) {
      count_part();
      if (operand != nullptr && (skip(".length()") || skip(".size()"))) {
        operand->takes_length = true;
        break;
      }
      const bool is_deep = skip("..");
      if (!is_deep) skip(".");
      all.push_back(skip("[") ? bracketed() : dotted(operand != nullptr));
      all.back().is_deep = is_deep;
    }
    return all;
  }

  Segment dotted(bool in_filter) {
    if (skip("*")) return {};
    const std::string_view key = take(rest_.find_first_of(in_filter ? ".[( )<>=!~&|" : ".[( "));
    if (key.empty()) refuse("a key");
    if (rest_.starts_with('(')) {
      fail(ErrorKind::Unsupported, "the function {}() in the JSON path {} is not supported", key, quote(whole_));
    }
    return {.type = Segment::Type::Keys, .keys = {std::string(key)}};
  }

  Segment bracketed() {
    Segment segment;
    if (accept("?")) {
      segment.type = Segment::Type::Filter;
      segment.filter = std::make_shared<Filter>(either());
    } else if (is_at_quote()) {
      segment.type = Segment::Type::Keys;
      do {
        skip_blanks();
        if (!is_at_quote()) refuse("a key in quotes");
        segment.keys.emplace_back(literal().literal->text);
      } while (accept(","));
    } else if (!accept("*")) {
      segment = indexes();
    }
    expect("]");
    return segment;
  }

  Segment indexes() {
    const auto number = [&] {
      skip_blanks();
      const std::string_view digits = take(rest_.find_first_not_of("-0123456789"));
      const auto value = parse_integer(digits);
      if (!value && !digits.empty()) refuse("an index");
      return value;
    };
    auto index = number();
    if (accept(":"))
      return {.type = Segment::Type::Slice, .indexes = {index.value_or(0), number().value_or(INT32_MAX)}};
    Segment segment{.type = Segment::Type::Indexes};
    for (; index; index = number()) {
      segment.indexes.push_back(*index);
      if (!accept(",")) return segment;
    }
    refuse("an index");
  }

  Filter chain(Test test, std::string_view joiner, Filter (PathParser::*part)()) {
    Filter filter{test};
    do filter.parts.push_back((this->*part)());
    while (accept(joiner));
    return filter;
  }
  Filter either() { return chain(Test::Any, "||", &PathParser::both); }
  Filter both() { return chain(Test::All, "&&", &PathParser::term); }

  Filter term() {
    count_part();
    if (accept("!")) return {Test::Not, {term()}};
    if (accept("(")) {
      Filter inner = either();
      expect(")");
      return inner;
    }
    Filter filter{.left = operand()};
    for (const auto& [spelling, test] : operators) {
      if (!accept(spelling)) continue;
      filter.test = test;
      filter.right = operand();
      if (test == Test::Matches && !filter.right.pattern) refuse("a pattern between slashes");
      return filter;
    }
    if (filter.left.type != Operand::Type::Current && filter.left.type != Operand::Type::Root) refuse("an operator");
    return filter;
  }

  Operand operand() {
    const bool is_root = accept("$");
    if (!is_root && !accept("@")) return rest_.starts_with('/') ? pattern() : literal();
    refers_to_root_ |= is_root;
    Operand operand{is_root ? Operand::Type::Root : Operand::Type::Current};
    operand.path = segments(&operand);
    return operand;
  }

  Operand pattern() {
    const std::string_view enclosed = take(enclosed_size(0));
    const std::string_view letters = take(rest_.find_first_not_of("dixmsuU"));
    const auto has = [&](char letter) { return letters.find(letter) != std::string_view::npos; };
    const RegexFlags flags{has('i'), has('u'), has('U'), has('m'), has('s'), has('x'), has('d')};
    return {.type = Operand::Type::Pattern, .pattern = Regex(enclosed.substr(1, enclosed.size() - 2), flags)};
  }

  std::size_t literal_size() const {
    if (is_at_quote()) return enclosed_size(0);
    if (!rest_.starts_with('[') && !rest_.starts_with('{')) return rest_.find_first_of(" )&|<>=!");
    std::size_t at = 0;
    for (int depth = 0; at < rest_.size() && (at == 0 || depth > 0);) {
      const char next = rest_[at];
      depth += static_cast<int>(next == '[' || next == '{') - static_cast<int>(next == ']' || next == '}');
      at += next == '\'' || next == '"' ? enclosed_size(at) : 1;
    }
    return at;
  }

  Operand literal() {
    const bool is_quoted = is_at_quote();
    Operand operand{.tree = std::make_shared<Tree>()};
    operand.tree->text() = take(literal_size());
    if (strip(operand.tree->text()).empty()) refuse("a value");
    try {
      operand.literal = &operand.tree->parse({});
    } catch (const Error&) {
      refuse("the end of a valid value");
    }
    if (operand.literal->kind == Kind::String && !is_quoted) refuse("quotes around the text that ends");
    return operand;
  }

  std::string_view whole_;
  std::string_view rest_;
  std::size_t parts_ = 0;
  bool refers_to_root_ = false;
};

}

Path parse_path(std::string_view text) { return PathParser(text).parse(); }

}
