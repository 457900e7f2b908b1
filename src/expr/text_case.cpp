#include <array>
#include <bit>

#include "expr/case_fold.h"
#include "expr/letters.h"
#include "samovar/expr/map_text.h"
#include "samovar/expr/text.h"
#include "samovar/expr/unicode.h"
#include "samovar/sdk/locale.h"
#include "value/letter_case.h"

namespace samovar {
namespace {

constexpr std::uint64_t each_byte = 0x0101010101010101;
constexpr std::uint64_t high_bits = 0x80 * each_byte;

bool is_turkic(const Conventions& conventions) {
  return conventions.locale.starts_with("tr") || conventions.locale.starts_with("az");
}

/// Flips the case of the 26 letters from `first` on, in eight ASCII bytes.
std::uint64_t flip_letters(std::uint64_t word, unsigned first) {
  const std::uint64_t letters = (word + (0x80 - first) * each_byte) & ~(word + (0x80 - first - 26) * each_byte);
  return word ^ (letters & high_bits) >> 2;
}

/// Writes the text, of eight bytes or more, with its letters flipped. Returns false if it was not all ASCII.
bool flip_long_text(std::string_view text, unsigned first, char* out) {
  std::uint64_t seen = 0;
  const auto flip_at = [&](std::size_t at) {
    std::uint64_t word = 0;
    std::memcpy(&word, text.data() + at, sizeof word);
    seen |= word;
    word = flip_letters(word, first);
    std::memcpy(out + at, &word, sizeof word);
  };
  for (std::size_t at = 0; at + 8 < text.size(); at += 8) flip_at(at);
  flip_at(text.size() - 8);
  return (seen & high_bits) == 0;
}

/// The same for a text of ASCII and the accented letters of Latin-1, whose cases also differ in one bit.
bool flip_latin_text(std::string_view text, unsigned first, char* out) {
  const unsigned first_accented = first + 0x3F;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned byte = static_cast<unsigned char>(text[at]);
    bool flips = byte - first < 26;
    if (byte >= 0x80) {
      if (byte != 0xC3) return false;
      out[at] = text[at];
      byte = static_cast<unsigned char>(text[++at]);
      if ((byte & 0x1F) == 0x1F) return false;                        // ß and ÿ
      flips = byte - first_accented < 0x1F && (byte & 0x1F) != 0x17;  // not × and ÷
    }
    out[at] = static_cast<char>(byte ^ static_cast<unsigned>(flips) << 5);
  }
  return true;
}

/// `append` changes the texts that are more than a flip of bits.
template <class Append>
Column flip_case(const Column& texts, unsigned first, bool special_i, Append append) {
  std::string changed;
  return map_cells(texts, [&](const Text& cell, std::size_t /*row*/, ColumnBuilder& result) {
    if (!special_i && cell.is_inline()) {
      // The size of such a cell is no letter, so the whole cell can be treated as text.
      const auto words = std::bit_cast<std::array<std::uint64_t, 2>>(cell);
      if (((words[0] | words[1]) & high_bits) == 0) {
        return std::bit_cast<Text>(std::array{flip_letters(words[0], first), flip_letters(words[1], first)});
      }
    } else if (!special_i && flip_long_text(cell.view(), first, result.arena().reserve(cell.size()))) {
      return result.arena().commit(cell.size());
    }
    if (!special_i && flip_latin_text(cell.view(), first, result.arena().reserve(cell.size()))) {
      return result.arena().commit(cell.size());
    }
    changed.clear();
    append(cell.view(), changed);
    return result.arena().text(changed);
  });
}

Column change_case(const Column& texts, bool upper, const Conventions& conventions) {
  const bool special_i = is_turkic(conventions) || conventions.locale.starts_with("lt");
  return flip_case(texts, upper ? 'a' : 'A', special_i, [&](std::string_view text, std::string& out) {
    (upper ? append_upper : append_lower)(text, out, conventions);
  });
}

void capitalise_ascii(std::string& text) {
  unsigned in_word = 0;
  for (char& character : text) {
    const auto byte = static_cast<unsigned char>(character);
    const auto is_letter = static_cast<unsigned>((byte | 0x20U) - 'a' < 26);
    character = static_cast<char>((byte & ~(is_letter << 5)) | (is_letter & in_word) << 5);
    in_word = is_letter | static_cast<unsigned>(byte - 0x30U < 10) | static_cast<unsigned>(byte == '_');
  }
}

void append_capitalised(std::string_view text, bool dots_capital_i, std::string& out) {
  bool in_word = false;
  for (std::size_t at = 0; at < text.size();) {
    const char32_t point = next_code_point(text, at);
    char32_t changed = in_word ? simple_lower(point) : simple_upper(point);
    if (dots_capital_i && point == (in_word ? 'I' : 'i')) changed = in_word ? U'ı' : U'İ';
    append_code_point(out, changed);
    in_word = is_unicode_letter(point) || is_unicode_digit(point) || point == '_';
  }
}

}

Column fold_case(const Column& texts) { return flip_case(texts, 'A', false, append_folded); }

Column upper_case(const Column& texts, const Conventions& conventions) { return change_case(texts, true, conventions); }
Column lower_case(const Column& texts, const Conventions& conventions) {
  return change_case(texts, false, conventions);
}

Column init_cap(const Column& texts, const Conventions& conventions) {
  const bool dots_capital_i = is_turkic(conventions);
  return map_text(texts, [&](std::string_view text, std::string& out) {
    if (!dots_capital_i && is_ascii(text)) {
      capitalise_ascii(out.assign(text));
    } else {
      append_capitalised(text, dots_capital_i, out);
    }
    return true;
  });
}

}
