#include "samovar/sdk/json_text.h"

#include <fmt/core.h>

#include <array>

#include "samovar/expr/unicode.h"

namespace samovar {
namespace {

constexpr std::string_view short_escapes = "\"\\/\b\f\n\r\t";
constexpr std::string_view their_letters = "\"\\/bfnrt";

/// Whether an escaped character can start with that byte.
constexpr auto may_start_escape = [] {
  std::array<bool, 256> table{};
  for (std::size_t byte = 0; byte < ' '; ++byte) table[byte] = true;
  table['"'] = table['\\'] = table['/'] = table[0x7F] = table[0xC2] = table[0xE2] = true;
  return table;
}();

bool is_escaped(char32_t point, JsonEscapes escapes) {
  if (point < ' ' || point == '"' || point == '\\') return true;
  if (point == '/') return escapes == JsonEscapes::AsWritten;
  return escapes != JsonEscapes::Required && (point <= 0x9F || point >> 8 == 0x20);
}

}

void append_json_string(std::string& out, std::string_view text, JsonEscapes escapes) {
  out += '"';
  std::size_t copied = 0;
  for (std::size_t at = 0; at < text.size();) {
    if (!may_start_escape[static_cast<unsigned char>(text[at])]) {
      ++at;
      continue;
    }
    const std::size_t start = at;
    const char32_t point = next_code_point(text, at);
    if (!is_escaped(point, escapes)) continue;
    (out += text.substr(copied, start - copied)) += '\\';
    if (const std::size_t place = short_escapes.find(text[start]); place != std::string_view::npos) {
      out += their_letters[place];
    } else {
      out += fmt::format("u{:04X}", static_cast<unsigned>(point));
    }
    copied = at;
  }
  (out += text.substr(copied)) += '"';
}

}
