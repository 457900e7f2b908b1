#include "samovar/sdk/properties.h"

#include <charconv>
#include <unordered_map>

#include "samovar/error.h"
#include "samovar/expr/unicode.h"

namespace samovar {
namespace {

constexpr std::string_view blanks = " \t\f";

std::string_view skip_blanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(blanks), text.size()));
}

/// Whether the line's last backslash is not itself escaped.
bool continues(std::string_view line) { return (line.size() - (line.find_last_not_of('\\') + 1)) % 2 == 1; }

class PropertyReader {
 public:
  PropertyReader(std::string_view text, const std::string& source) : rest_(text), source_(source) {}

  std::vector<Property> read() {
    std::vector<Property> properties;
    std::unordered_map<std::string, std::size_t> positions;
    while (!rest_.empty()) {
      const std::string line = take_joined_line();
      if (line.empty()) continue;
      Property property = split_entry(line);
      const auto [position, is_new] = positions.try_emplace(property.key, properties.size());
      (is_new ? properties.emplace_back() : properties[position->second]) = std::move(property);
    }
    return properties;
  }

 private:
  std::string_view take_line() {
    const std::string_view line = rest_.substr(0, rest_.find_first_of("\r\n"));
    rest_.remove_prefix(line.size());
    if (rest_.starts_with('\r')) rest_.remove_prefix(1);
    if (rest_.starts_with('\n')) rest_.remove_prefix(1);
    ++line_number_;
    return skip_blanks(line);
  }

  /// Empty for a comment.
  std::string take_joined_line() {
    std::string_view line = take_line();
    if (line.starts_with('#') || line.starts_with('!')) return {};
    std::string joined;
    for (; continues(line); line = take_line()) joined += line.substr(0, line.size() - 1);
    return joined.append(line);
  }

  Property split_entry(std::string_view line) const {
    std::size_t end = 0;
    while (end < line.size() && std::string_view("=: \t\f").find(line[end]) == std::string_view::npos) {
      end += line[end] == '\\' ? 2 : 1;
    }
    std::string_view value = skip_blanks(line.substr(end));
    if (value.starts_with('=') || value.starts_with(':')) value = skip_blanks(value.substr(1));
    return {unescape(line.substr(0, end)), unescape(value)};
  }

  /// No text ends in a lone backslash: that would have joined the next line.
  std::string unescape(std::string_view escaped) const {
    std::string text;
    while (!escaped.empty()) {
      if (escaped.starts_with("\\u")) {
        append_code_point(text, take_code_point(escaped));
      } else if (escaped[0] == '\\') {
        const std::size_t control = std::string_view("tnrf").find(escaped[1]);
        text += control == std::string_view::npos ? escaped[1] : "\t\n\r\f"[control];
        escaped.remove_prefix(2);
      } else {
        text += escaped[0];
        escaped.remove_prefix(1);
      }
    }
    return text;
  }

  char32_t take_code_point(std::string_view& escaped) const {
    const char32_t first = take_code_unit(escaped);
    if ((first & 0xF800) != 0xD800) return first;
    const char32_t second = first < 0xDC00 && escaped.starts_with("\\u") ? take_code_unit(escaped) : 0;
    if ((second & 0xFC00) != 0xDC00) refuse("a \\u escape is half of a surrogate pair");
    return 0x10000 + ((first & 0x3FF) << 10 | (second & 0x3FF));
  }

  char32_t take_code_unit(std::string_view& escaped) const {
    const std::string_view digits = escaped.substr(2, 4);
    unsigned unit = 0;
    if (std::from_chars(digits.begin(), digits.end(), unit, 16).ptr - digits.begin() != 4) {
      refuse(R"(\u needs four hexadecimal digits; a backslash itself is written \\)");
    }
    escaped.remove_prefix(6);
    return unit;
  }

  /// The text stays out of the message, since it may be a password.
  [[noreturn]] void refuse(std::string_view why) const {
    fail(ErrorKind::Invalid, "{}, line {}: {}", source_, line_number_, why);
  }

  std::string_view rest_;
  const std::string& source_;
  std::size_t line_number_ = 0;
};

}

std::vector<Property> parse_properties(std::string_view text, const std::string& source) {
  return PropertyReader(text, source).read();
}

std::vector<Property> parse_latin1_properties(std::string_view bytes, const std::string& source) {
  std::string text;
  for (const char byte : bytes) append_code_point(text, static_cast<unsigned char>(byte));
  return parse_properties(text, source);
}

}
