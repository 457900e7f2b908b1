#include "expr/java_pattern.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <limits>
#include <optional>
#include <utility>

#include "samovar/error.h"
#include "samovar/expr/unicode.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

constexpr int max_nesting = 100;
constexpr double unbounded = std::numeric_limits<double>::infinity();
constexpr double longest_character = 4;
constexpr std::string_view any_character = "(?s:.)";
constexpr std::string_view no_character = R"([^\s\S])";

bool is_digit(char32_t point) { return point >= '0' && point <= '9'; }
bool is_letter(char32_t point) { return (point | 0x20) >= 'a' && (point | 0x20) <= 'z'; }
bool is_surrogate(char32_t point) { return point >= 0xD800 && point < 0xE000; }
std::string spell(char32_t point) { return fmt::format("\\x{{{:x}}}", static_cast<std::uint32_t>(point)); }

/// A union of characters: those that one PCRE2 class can list, and those that take an expression.
struct CharacterSet {
  std::string members{};
  std::string alternatives{};  ///< Each starts with "|".

  bool empty() const { return members.empty() && alternatives.empty(); }
  void add(const CharacterSet& other) {
    members += other.members;
    alternatives += other.alternatives;
  }
  std::string expression() const {
    const std::string listed = members.empty() ? std::string(no_character) : "[" + members + "]";
    return alternatives.empty() ? listed
                                : "(?>" + (members.empty() ? alternatives.substr(1) : listed + alternatives) + ")";
  }
  CharacterSet negated() const {
    if (alternatives.empty() && !members.empty()) return {.alternatives = "|[^" + members + "]"};
    return {.alternatives = fmt::format("|(?!{}){}", expression(), any_character)};
  }
  /// As `expression`, without a group where a class will do: classes repeat without using stack.
  std::string atom() const {
    const bool one_class = members.empty() && alternatives.starts_with("|[") && alternatives.rfind('|') == 0;
    return one_class ? alternatives.substr(1) : expression();
  }
};

class Translator {
 public:
  Translator(std::string_view pattern, const RegexFlags& flags, bool call_out_behind)
      : pattern_(pattern), flags_(flags), quoting_(flags.literal), call_out_behind_(call_out_behind) {}

  TranslatedPattern run() {
    result_.text = case_switch();
    result_.text += sequence();
    if (!at_end()) fail_pattern(pattern_, "a closing parenthesis has no opening one");
    return std::move(result_);
  }

 private:
  bool at_end() const { return at_ >= pattern_.size(); }
  bool sees(std::string_view text) const { return pattern_.substr(at_).starts_with(text); }
  bool accept(std::string_view text) {
    const bool seen = sees(text);
    at_ += seen ? text.size() : 0;
    return seen;
  }
  /// Accepts syntax, which quoted text is not.
  bool accept_operator(std::string_view text) { return !quoting_ && accept(text); }
  char32_t next() {
    if (at_end()) fail_pattern(pattern_, "it ends too early");
    return next_code_point(pattern_, at_);
  }
  std::string_view read_until(char closer) {
    const std::size_t first = at_;
    while (next() != static_cast<char32_t>(closer)) continue;
    return pattern_.substr(first, at_ - 1 - first);
  }

  /// Passes over comments and the marks around quoted text. Returns whether anything is left.
  bool advance() {
    while (!at_end() && !flags_.literal) {
      if (accept(quoting_ ? "\\E" : "\\Q")) {
        quoting_ = !quoting_;
      } else if (flags_.comments && accept_operator("#")) {
        at_ = std::min(pattern_.find_first_of("\n\r", at_), pattern_.size());
      } else if (flags_.comments && !quoting_ && std::isspace(static_cast<unsigned char>(pattern_[at_])) != 0) {
        ++at_;
      } else {
        break;
      }
    }
    return !at_end();
  }

  /// PCRE2 folds all of Unicode or nothing, so ASCII folding is spelt out.
  bool folds_unicode() const { return flags_.ignore_case && (flags_.unicode_case || flags_.unicode_classes); }
  bool folds_ascii() const { return flags_.ignore_case && !folds_unicode(); }
  std::string case_switch() const { return folds_unicode() ? "(?i)" : "(?-i)"; }
  std::string line_ends() const { return flags_.unix_lines ? R"(\n)" : R"(\n\r\x{85}\x{2028}\x{2029})"; }
  std::string outside_crlf() const { return flags_.unix_lines ? "" : R"((?!(?<=\r)\n))"; }

  std::string end_of_line(bool multiline) const {
    if (multiline) return fmt::format("(?:(?![^{}]){})", line_ends(), outside_crlf());
    return fmt::format(R"((?:(?=(?:{}[{}])?\z){}))", flags_.unix_lines ? "" : R"(\r\n|)", line_ends(), outside_crlf());
  }

  std::string sequence() {
    std::string text;
    while (advance() && (quoting_ || !sees(")"))) text += quoting_ ? literal(next()) : item();
    return text;
  }

  std::string item() {
    const char32_t point = next();
    switch (point) {
      case '(': return group();
      case '[': return character_class().atom();
      case '\\': return escape();
      case '.': return flags_.dot_all ? R"([\s\S])" : "[^" + line_ends() + "]";
      case '$': return end_of_line(flags_.multiline);
      case '^':
        return flags_.multiline ? fmt::format(R"((?:(?<![^{}])(?!\z){}))", line_ends(), outside_crlf()) : "(?:^)";
      case '{': return repetition();
      case '*':
      case '+': stretch_ = unbounded; [[fallthrough]];
      case '|':
      case '?': return {static_cast<char>(point)};
      default: return literal(point);
    }
  }

  std::string repetition() {
    const std::string_view counts = at_end() || !is_digit(pattern_[at_]) ? "" : read_until('}');
    if (counts.empty() || counts.find_first_not_of("0123456789,") != std::string_view::npos) {
      fail_pattern(pattern_, R"("{" starts a repetition such as {2,5}; the character itself is written \{)");
    }
    stretch_ *= std::max(parse_double(counts.substr(counts.find(',') + 1)).value_or(unbounded), 1.0);
    return fmt::format("{{{}}}", counts);
  }

  std::string literal(char32_t point) const {
    return is_surrogate(point) || (folds_ascii() && is_letter(point)) ? range(point, point).atom() : spell(point);
  }

  CharacterSet range(char32_t first, char32_t last) const {
    if (last < first) fail_pattern(pattern_, "a range of characters runs backwards");
    CharacterSet set;
    const auto add_part = [&](char32_t low, char32_t high, char32_t flip) {
      low = std::max(low, first);
      high = std::min(high, last);
      if (low <= high) set.members += spell(low ^ flip) + (low < high ? "-" + spell(high ^ flip) : "");
    };
    add_part(0, 0xD7FF, 0);
    add_part(0xE000, 0x10FFFF, 0);
    if (folds_ascii()) {
      add_part('a', 'z', 0x20);
      add_part('A', 'Z', 0x20);
    }
    return set;
  }

  void enter() {
    if (++depth_ > max_nesting) fail_pattern(pattern_, fmt::format("it nests more than {} deep", max_nesting));
  }

  std::string group() {
    const RegexFlags outer = flags_;
    std::string opening = "(";
    if (accept("?")) {
      opening = group_kind();
      if (opening.empty()) return case_switch();
    }
    const bool behind = opening == "(?<=" || opening == "(?<!";
    if (opening == "(" || (opening.starts_with("(?<") && !behind)) ++groups_;
    const std::string folding = case_switch();
    const std::size_t start = at_;
    if (behind) stretch_ = 1;
    enter();
    const std::string body = sequence();
    --depth_;
    if (!accept(")")) fail_pattern(pattern_, "a group is not closed");
    if (body.starts_with("*")) fail_pattern(pattern_, "a * follows nothing that could repeat");
    flags_ = outer;
    if (!behind || !call_out_behind_) return opening + body + ")";
    result_.look_behinds.push_back(
        {folding + body, opening == "(?<!", stretch_ * longest_character * static_cast<double>(at_ - start)});
    return fmt::format("(?:(?C{}))", result_.look_behinds.size());
  }

  /// After "(?". Empty if this only sets flags for the rest of the enclosing group.
  std::string group_kind() {
    for (const std::string_view kind : {"=", "!", ">", "<=", "<!"}) {
      if (accept(kind)) return fmt::format("(?{}", kind);
    }
    if (accept("<")) return fmt::format("(?<{}>", read_until('>'));
    for (bool on = true;;) {
      switch (next()) {
        case ')': return "";
        case ':': return folds_unicode() ? "(?i:" : "(?-i:";
        case '-': on = false; break;
        case 'i': flags_.ignore_case = on; break;
        case 'u': flags_.unicode_case = on; break;
        case 'U': flags_.unicode_classes = on; break;
        case 'm': flags_.multiline = on; break;
        case 's': flags_.dot_all = on; break;
        case 'x': flags_.comments = on; break;
        case 'd': flags_.unix_lines = on; break;
        default: fail_pattern(pattern_, "what follows \"(?\" is no kind of group and no flag");
      }
    }
  }

  /// After "[".
  CharacterSet character_class() {
    enter();
    const bool negative = accept("^");
    std::string conditions;
    CharacterSet set;
    for (bool first = true; !advance() || first || !accept_operator("]"); first = false) {
      if (at_end()) fail_pattern(pattern_, "a character class is not closed");
      if (accept_operator("&&")) {
        if (!set.empty()) conditions += "(?=" + std::exchange(set, {}).expression() + ")";
      } else {
        set.add(class_member());
      }
    }
    --depth_;
    if (!conditions.empty()) {
      set = {.alternatives = "|" + conditions + (set.empty() ? std::string(any_character) : set.expression())};
    }
    return negative ? set.negated() : set;
  }

  CharacterSet class_member() {
    if (accept_operator("[")) return character_class();
    const bool escaped = accept_operator("\\");
    if (escaped) {
      if (auto set = escaped_set()) return *set;
    }
    const char32_t first = escaped ? escaped_character() : next();
    if (!advance() || sees("-]") || sees("-[") || !accept_operator("-") || !advance()) return range(first, first);
    return range(first, accept_operator("\\") ? escaped_character() : next());
  }

  /// After a backslash, outside a class.
  std::string escape() {
    if (const auto set = escaped_set()) return set->atom();
    const std::size_t start = at_;
    const char32_t point = next();
    if (point >= '1' && point <= '9') return back_reference(numbered_group(point - '0'));
    switch (point) {
      case 'k': return accept("<") ? back_reference(read_until('>')) : "\\k";
      case 'Z': return end_of_line(false);
      case 'A':
      case 'G':
      case 'R':
      case 'X':
      case 'z': return fmt::format("(?:\\{})", static_cast<char>(point));
      // Unlike \w, a boundary knows all letters.
      case 'b': return fmt::format("(?(?<={0})(?!{0})|(?={0}))", R"([\p{L}\p{Nd}\p{Mn}_])");
      case 'B': return fmt::format("(?(?<={0})(?={0})|(?!{0}))", R"([\p{L}\p{Nd}\p{Mn}_])");
      default: at_ = start; return literal(escaped_character());
    }
  }

  /// Takes more digits while a group of that number has been opened.
  std::string numbered_group(std::size_t number) {
    while (!at_end() && is_digit(pattern_[at_]) && number * 10 + (pattern_[at_] - '0') <= groups_) {
      number = number * 10 + (next() - '0');
    }
    return std::to_string(number);
  }

  std::string back_reference(std::string_view group) const {
    return fmt::format("(?{}:\\g{{{}}})", flags_.ignore_case ? "i" : "", group);
  }

  std::optional<CharacterSet> escaped_set() {
    const char letter = at_end() ? ' ' : pattern_[at_];
    const char kind = static_cast<char>(letter | 0x20);
    if (!is_letter(letter) || std::string_view("dswhvp").find(kind) == std::string_view::npos) return std::nullopt;
    ++at_;
    std::string name;
    if (kind == 'p') {
      name = accept("{") ? std::string(read_until('}')) : std::string{static_cast<char>(next())};
    } else if (flags_.unicode_classes && kind != 'h' && kind != 'v') {
      name = kind == 'd' ? "Digit" : kind == 's' ? "Space" : "Word";
    } else {
      return CharacterSet{.members = {'\\', letter}};
    }
    if (flags_.ignore_case && (name == "Lower" || name == "Upper")) name = "Alpha";
    if (flags_.ignore_case && (name == "Ll" || name == "Lu" || name == "Lt")) name = "LC";
    const CharacterSet set{.members = java_property_members(name, flags_.unicode_classes)};
    if (set.empty()) {
      fail(ErrorKind::Unsupported, "the regular expression {} uses the Unicode block {}, which is not supported",
           quote(pattern_), quote(name));
    }
    return letter == kind ? set : set.negated();
  }

  char32_t number(std::size_t least, std::size_t most, int base) {
    const std::string_view digits = pattern_.substr(at_, most);
    std::uint32_t value = 0;
    const auto used = static_cast<std::size_t>(
        std::from_chars(digits.data(), digits.data() + digits.size(), value, base).ptr - digits.data());
    if (used < least || value > 0x10FFFF) fail_pattern(pattern_, "a character's number is malformed");
    at_ += used;
    return value;
  }

  char32_t escaped_character() {
    const char32_t point = next();
    switch (point) {
      case 'a': return '\a';
      case 'e': return 0x1B;
      case 'f': return '\f';
      case 'n': return '\n';
      case 'r': return '\r';
      case 't': return '\t';
      case 'c': return next() ^ 0x40;
      case '0': return number(1, !at_end() && pattern_[at_] <= '3' ? 3 : 2, 8);
      case 'u': return utf16_character();
      case 'x': return accept("{") ? braced_character() : number(2, 2, 16);
      default: break;
    }
    if (is_letter(point) || is_digit(point)) {
      fail_pattern(pattern_, fmt::format("\\{} has no meaning here", static_cast<char>(point)));
    }
    return point;
  }

  char32_t braced_character() {
    const char32_t point = number(1, 8, 16);
    if (!accept("}")) fail_pattern(pattern_, "a character's number is malformed");
    return point;
  }

  char32_t utf16_character() {
    const char32_t high = number(4, 4, 16);
    const std::size_t after = at_;
    if (high >> 10 == 0x36 && accept("\\u")) {
      const char32_t low = number(4, 4, 16);
      if (low >> 10 == 0x37) return 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF));
    }
    at_ = after;
    return high;
  }

  std::string_view pattern_;
  RegexFlags flags_;
  bool quoting_;
  bool call_out_behind_;
  std::size_t at_ = 0;
  std::size_t groups_ = 0;
  int depth_ = 0;
  double stretch_ = 1;  ///< The most that repetitions have lengthened the latest look-behind.
  TranslatedPattern result_;
};

}

void fail_pattern(std::string_view pattern, std::string_view reason) {
  fail(ErrorKind::Invalid, "{} is not a valid regular expression: {}", quote(pattern), reason);
}

TranslatedPattern translate_java_pattern(std::string_view pattern, const RegexFlags& flags, bool call_out_behind) {
  return Translator(pattern, flags, call_out_behind).run();
}

}
