#pragma once

#include <string>
#include <string_view>

namespace samovar {

/// Appends the text with each UTF-16 unit in upper and then in lower case, as String.compareToIgnoreCase sees it.
void append_folded(std::string_view text, std::string& out);

/// As `match_ignoring_case`, without its shortcut.
std::size_t match_folded(std::string_view text, std::string_view name);

/// How many bytes at the start of `text` spell `name` in any case, or 0.
inline std::size_t match_ignoring_case(std::string_view text, std::string_view name) {
  if (text.empty() || name.empty()) return 0;
  const bool starts_otherwise = ((text[0] | name[0]) & 0x80) == 0 && (text[0] | 0x20) != (name[0] | 0x20);
  return starts_otherwise ? 0 : match_folded(text, name);
}

}
