#include "value/letter_case.h"

#include <clocale>
#include <cwctype>

#include "samovar/error.h"
#include "samovar/expr/unicode.h"
#include "samovar/sdk/locale.h"

namespace samovar {
namespace {

/// The C library's Unicode tables, which cost far less to open than ICU's.
locale_t unicode_tables() {
  static const locale_t tables = [] {
    const locale_t opened = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    if (opened == nullptr) fail_with_errno("cannot open the system's locale C.UTF-8");
    return opened;
  }();
  return tables;
}

/// Whether a letter's other case is always the one character that the tables give. Of the Latin, Greek and Cyrillic
/// letters that is all but a few; the scripts of India and East Asia have no case.
bool maps_simply(char32_t letter, bool upper) {
  if (letter >= 0x500)
    return letter > 0x587 && (letter < 0x1E96 || letter > 0x1FFF) && (letter < 0xFB00 || letter > 0xFB17);
  if (upper) return letter != U'ß' && letter != U'ŉ' && letter != U'ǰ' && letter != U'ΐ' && letter != U'ΰ';
  return letter != U'İ' && letter != U'Σ';
}

char32_t folded(char32_t point) { return point > 0xFFFF ? point : simple_lower(simple_upper(point)); }

bool append_simply(std::string_view text, bool upper, std::string& out) {
  for (std::size_t at = 0; at < text.size();) {
    const char32_t letter = next_code_point(text, at);
    if (!maps_simply(letter, upper)) return false;
    append_code_point(out, upper ? simple_upper(letter) : simple_lower(letter));
  }
  return true;
}

void append_case(std::string_view text, bool upper, std::string& out, const Conventions& conventions) {
  const std::string_view language = std::string_view(conventions.locale).substr(0, 2);
  const std::size_t start = out.size();
  if (language != "tr" && language != "az" && language != "lt" && append_simply(text, upper, out)) return;
  out.resize(start);
  conventions.services->get<LocaleService>().append_case(text, upper, conventions.locale, out);
}

}

char32_t simple_upper(char32_t letter) {
  if (letter < 0x80) return letter - (letter >= 'a' && letter <= 'z' ? 0x20 : 0);
  return towupper_l(letter, unicode_tables());
}

char32_t simple_lower(char32_t letter) {
  if (letter < 0x80) return letter + (letter >= 'A' && letter <= 'Z' ? 0x20 : 0);
  return towlower_l(letter, unicode_tables());
}

void append_upper(std::string_view text, std::string& out, const Conventions& conventions) {
  append_case(text, true, out, conventions);
}

void append_lower(std::string_view text, std::string& out, const Conventions& conventions) {
  append_case(text, false, out, conventions);
}

void append_folded(std::string_view text, std::string& out) {
  for (std::size_t at = 0; at < text.size();) append_code_point(out, folded(next_code_point(text, at)));
}

std::size_t match_folded(std::string_view text, std::string_view name) {
  std::size_t in_text = 0;
  for (std::size_t in_name = 0; in_name < name.size();) {
    if (in_text == text.size()) return 0;
    const char32_t found = next_code_point(text, in_text);
    const char32_t wanted = next_code_point(name, in_name);
    if (found != wanted && folded(found) != folded(wanted)) return 0;
  }
  return in_text;
}

}
