#include "expr/letters.h"

#include <algorithm>
#include <bitset>

#include "samovar/expr/unicode.h"
#include "samovar/sdk/locale.h"
#include "samovar/sdk/regex.h"

namespace samovar {
namespace {

/// The characters that a pattern matches, with a table for those of 16 bits.
class CharacterSet {
 public:
  explicit CharacterSet(std::string_view pattern) : pattern_(pattern) {
    Matcher matcher(pattern_);
    for (char32_t point = 0; point < table_.size(); ++point) table_[point] = matcher.matches(text_of(point));
  }

  bool has(char32_t point) const { return point < table_.size() ? table_[point] : pattern_.matches(text_of(point)); }

 private:
  static std::string text_of(char32_t point) {
    std::string text;
    append_code_point(text, point);
    return text;
  }

  Regex pattern_;
  std::bitset<0x10000> table_;
};

}

bool is_unicode_letter(char32_t point) {
  if (point < 0x80) return (point | 0x20) >= 'a' && (point | 0x20) <= 'z';
  static const CharacterSet letters(R"(\p{L})");
  return letters.has(point);
}

bool is_unicode_digit(char32_t point) {
  constexpr char32_t arabic_zero = 0x660;
  if (point < arabic_zero) return point >= '0' && point <= '9';
  static const CharacterSet digits(R"(\p{Nd})");
  return digits.has(point);
}

Spelling::Spelling(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    const char32_t point = next_code_point(text, at);
    letters.append(point == U'ß' ? 2 : 1, point == U'ß' ? U'S' : simple_upper(point));
  }
}

bool Spelling::has(int offset, std::initializer_list<std::string_view> runs) const {
  return std::any_of(runs.begin(), runs.end(), [&](std::string_view run) {
    int next = offset;
    return std::all_of(run.begin(), run.end(),
                       [&](char letter) { return at(next++) == static_cast<char32_t>(letter); });
  });
}

}
