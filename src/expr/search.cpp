#include "samovar/expr/search.h"

#include <algorithm>

#include "samovar/expr/map_text.h"

namespace samovar {
namespace {

bool is_plain(std::string_view pattern, const RegexFlags& flags) {
  const bool has_case = std::any_of(pattern.begin(), pattern.end(), [](unsigned char byte) {
    return byte >= 0x80 || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
  });
  const bool has_syntax = flags.comments || pattern.find_first_of(R"(\^$.|?*+()[{)") != std::string_view::npos;
  return (flags.literal || !has_syntax) && !(flags.ignore_case && has_case);
}

}

TextSearch::TextSearch(std::string_view pattern, const RegexFlags& flags)
    : matcher_(Regex(pattern, flags)), plain_(is_plain(pattern, flags) ? pattern : "") {}

Column TextSearch::replace_all(const Column& texts, const Replacement& replacement) {
  const auto constant = replacement.constant();
  std::string out;
  return map_cells(texts, [&](const Text& cell, std::size_t row, ColumnBuilder& result) {
    std::string_view text = cell.view();
    out.clear();
    if (text.empty() && texts.is_null(row)) return cell;
    if (plain_.empty() || !constant)
      return matcher_.replace_all(text, replacement, out) ? result.arena().text(out) : cell;
    for (std::size_t at = text.find(plain_); at != std::string_view::npos; at = text.find(plain_)) {
      out.append(text.substr(0, at)).append(*constant);
      text.remove_prefix(at + plain_.size());
    }
    return text.size() == cell.size() ? cell : result.arena().text(out.append(text));
  });
}

void TextSearch::split(std::string_view text, std::vector<std::string_view>& parts) {
  if (plain_.empty()) return matcher_.split(text, -1, parts);
  parts.clear();
  for (std::size_t at = text.find(plain_); at != std::string_view::npos; at = text.find(plain_)) {
    parts.push_back(text.substr(0, at));
    text.remove_prefix(at + plain_.size());
  }
  parts.push_back(text);
}

}
