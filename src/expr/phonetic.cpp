#include "expr/letters.h"
#include "samovar/error.h"
#include "samovar/expr/map_text.h"
#include "samovar/expr/similarity.h"
#include "samovar/expr/unicode.h"

namespace samovar {
namespace {

constexpr std::size_t code_length = 4;
constexpr std::string_view vowels = "AEIOU";
constexpr std::string_view soft_vowels = "EIY";

std::u32string only_letters(std::string_view text) {
  std::u32string letters = Spelling(text).letters;
  std::erase_if(letters, [](char32_t point) { return !is_unicode_letter(point); });
  return letters;
}

char soundex_digit(char32_t letter, std::string_view digits, std::string_view text) {
  if (letter > 'Z') fail(ErrorKind::Data, "{} has no Soundex code: it has a letter outside A to Z", quote(text));
  return digits[letter - 'A'];
}

void respell_start(Spelling& word) {
  if (word.starts({"WH"})) {
    word.letters.erase(1, 1);
  } else if (word.starts({"KN", "GN", "PN", "AE", "WR"})) {
    word.letters.erase(0, 1);
  } else if (word.starts({"X"})) {
    word.letters[0] = 'S';
  }
}

std::string_view sound_of_c(const Spelling& word) {
  if (word.is(1, soft_vowels)) return word.is(-1, "S") ? "" : word.has(0, {"CIA"}) ? "X" : "S";
  const bool hard = !word.is(1, "H") || word.is(-1, "S") || (word.position == 0 && word.is(2, vowels));
  return hard ? "K" : "X";
}

std::string_view sound_of_g(const Spelling& word) {
  if ((word.is(1, "H") && !word.is(2, vowels)) || (word.position > 0 && word.is(1, "N"))) return "";
  return word.is(1, soft_vowels) ? "J" : "K";
}

std::string_view sound_of_t(const Spelling& word) {
  if (word.has(0, {"TIA", "TIO"})) return "X";
  if (word.has(0, {"TCH"})) return "";
  return word.is(1, "H") ? "0" : "T";
}

/// For the letters that sound as themselves or not at all.
bool is_heard(const Spelling& word) {
  switch (word.at(0)) {
    case 'B': return !word.is(-1, "M") || !word.is_last();
    case 'H': return !word.is(-1, "CSPTG") && word.is(1, vowels);
    case 'K': return !word.is(-1, "C");
    case 'W':
    case 'Y': return word.is(1, vowels);
    default: return word.is(0, "FJLMNR") || (word.position == 0 && word.is(0, vowels));
  }
}

void append_sound(Spelling& word, std::string& code) {
  switch (word.at(0)) {
    case 'C': code += sound_of_c(word); break;
    case 'D':
      code += word.has(0, {"DGE", "DGI", "DGY"}) ? 'J' : 'T';
      word.position += code.back() == 'J' ? 2 : 0;
      break;
    case 'G': code += sound_of_g(word); break;
    case 'P': code += word.is(1, "H") ? 'F' : 'P'; break;
    case 'Q': code += 'K'; break;
    case 'S': code += word.has(0, {"SH", "SIO", "SIA"}) ? 'X' : 'S'; break;
    case 'T': code += sound_of_t(word); break;
    case 'V': code += 'F'; break;
    case 'X': code += "KS"; break;
    case 'Z': code += 'S'; break;
    default: code.append(is_heard(word) ? 1 : 0, static_cast<char>(word.at(0)));
  }
}

}

std::string soundex(std::string_view text) {
  std::string code;
  char previous = 0;
  for (const char32_t letter : only_letters(text)) {
    if (code.size() == code_length) break;
    if (!code.empty() && (letter == 'H' || letter == 'W')) continue;
    const char digit = soundex_digit(letter, "01230120022455012623010202", text);
    if (code.empty()) {
      code += static_cast<char>(letter);
    } else if (digit != '0' && digit != previous) {
      code += digit;
    }
    previous = digit;
  }
  if (!code.empty()) code.resize(code_length, '0');
  return code;
}

std::string refined_soundex(std::string_view text) {
  std::string code;
  for (const char32_t letter : only_letters(text)) {
    const char digit = soundex_digit(letter, "01360240043788015936020505", text);
    if (code.empty()) code += static_cast<char>(letter);
    if (digit != code.back()) code += digit;
  }
  return code;
}

std::string metaphone(std::string_view text) {
  Spelling word(text);
  std::string code;
  if (utf16_length(text) == 1) {
    for (const char32_t letter : word.letters) append_code_point(code, letter);
    return code;
  }
  for (respell_start(word); !word.done() && code.size() < code_length; ++word.position) {
    if (word.at(0) == 'C' || word.at(0) != word.at(-1)) append_sound(word, code);
  }
  return code.substr(0, code_length);
}

Column phonetic_codes(const Column& texts, std::string (*encode)(std::string_view), const std::string& field,
                      RowErrors& errors) {
  return map_cells(texts, [&](const Text& cell, std::size_t row, ColumnBuilder& result) {
    try {
      return result.arena().text(encode(cell.view()));
    } catch (const Error& error) {
      errors.add(row, field, fmt::format("field {}: {}", quote(field), error.cause()));
      result.set_null(row);
      return Text{};
    }
  });
}

}
