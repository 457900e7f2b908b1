#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace samovar {

/// Java's Character.isLetter and Character.isDigit.
bool is_unicode_letter(char32_t point);
bool is_unicode_digit(char32_t point);

/// A text in capitals, and a position in it that phonetic rules look around from.
class Spelling {
 public:
  explicit Spelling(std::string_view text);

  std::u32string letters;
  int position = 0;

  bool done() const { return position >= static_cast<int>(letters.size()); }
  bool is_last(int offset = 0) const { return position + offset + 1 == static_cast<int>(letters.size()); }
  /// 0 outside the text.
  char32_t at(int offset) const {
    const auto index = static_cast<std::size_t>(position) + static_cast<std::size_t>(offset);
    return index < letters.size() ? letters[index] : 0;
  }
  /// Whether the letter at that offset is one of these.
  bool is(int offset, std::string_view any) const {
    return at(offset) < 0x80 && any.find(static_cast<char>(at(offset))) != std::string_view::npos;
  }
  /// Whether one of these runs of letters starts at that offset.
  bool has(int offset, std::initializer_list<std::string_view> runs) const;
  bool starts(std::initializer_list<std::string_view> runs) const { return has(-position, runs); }
};

}
