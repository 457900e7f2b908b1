#include "expr/letters.h"

#include <algorithm>

#include "samovar/expr/unicode.h"
#include "samovar/sdk/locale.h"
#include "samovar/sdk/regex.h"

namespace samovar {
namespace {

bool belongs(char32_t point, const Regex& characters) {
  std::string text;
  append_code_point(text, point);
  return Matcher(characters).matches(text);
}

}

bool is_unicode_letter(char32_t point) {
  if (point < 0x80) return (point | 0x20) >= 'a' && (point | 0x20) <= 'z';
  if (simple_upper(point) != simple_lower(point) && point < 0x2000) return true;
  static const Regex letters(R"(\p{L})");
  return belongs(point, letters);
}

bool is_unicode_digit(char32_t point) {
  constexpr char32_t arabic_zero = 0x660;
  if (point < arabic_zero) return point >= '0' && point <= '9';
  static const Regex digits(R"(\p{Nd})");
  return belongs(point, digits);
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
