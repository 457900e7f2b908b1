#include "text_file_input/line_selector.h"

#include <algorithm>

#include "samovar/expr/unicode.h"
#include "samovar/sdk/compare.h"

namespace samovar::text {
namespace {

std::size_t count_if_on(bool is_on, int count, int least = 0) {
  return is_on ? static_cast<std::size_t>(std::max(count, least)) : 0;
}

std::string decode_base64(std::string_view text) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string bytes;
  std::size_t bits = 0;
  int count = 0;
  for (const char digit : text) {
    const std::size_t value = digits.find(digit);
    if (value == std::string_view::npos) continue;
    bits = bits << 6 | value;
    count = count % 8 + 6;
    if (count >= 8) bytes += static_cast<char>(bits >> (count - 8));
  }
  return bytes;
}

std::string filter_text(std::string_view saved) {
  constexpr std::string_view prefix = "Base64: ";
  return saved.starts_with(prefix) ? decode_base64(saved.substr(prefix.size())) : std::string(saved);
}

bool matches(const LineFilter& filter, std::string_view line) {
  const std::string& text = filter.text.raw;
  if (text.empty()) return false;
  if (filter.position < 0) return line.find(text) != std::string_view::npos;
  const auto position = static_cast<std::size_t>(filter.position);
  return compare_ignoring_case(utf16_substring(line, position, position + utf16_length(text)), text) == 0;
}

}

LineSelector::LineSelector(const LineLayout& layout, const Context& context)
    : filters_(layout.has_single_filter.empty() ? layout.filters : std::vector{layout.single_filter}),
      document_header_(count_if_on(layout.is_paged, layout.document_header_lines)),
      header_(count_if_on(layout.has_header, layout.header_lines, 1)),
      footer_(count_if_on(layout.has_footer, layout.footer_lines)),
      row_lines_(1 + count_if_on(layout.is_wrapped, layout.wraps)),
      page_rows_(count_if_on(layout.is_paged, layout.page_rows, 1)) {
  for (LineFilter& filter : filters_) filter.text.raw = context.expand({filter_text(filter.text.raw)});
}

LineSelector::Verdict LineSelector::judge(std::string_view line) const {
  bool needs_match = false;
  bool has_match = false;
  for (const LineFilter& filter : filters_) {
    needs_match |= filter.is_positive;
    if (!matches(filter, line)) continue;
    if (!filter.is_positive) return filter.is_last_line ? Verdict::Stop : Verdict::Drop;
    has_match = true;
  }
  return needs_match && !has_match ? Verdict::Drop : Verdict::Keep;
}

bool LineSelector::filter(Records& records) const {
  if (filters_.empty()) return true;
  Verdict verdict = Verdict::Keep;
  std::size_t kept = 0;
  for (std::size_t at = 0; at < records.list.size() && verdict != Verdict::Stop; ++at) {
    verdict = judge(records.text(records.list[at]));
    if (verdict == Verdict::Keep) records.list[kept++] = records.list[at];
  }
  records.list.resize(kept);
  return verdict != Verdict::Stop;
}

bool LineSelector::select(Records& records, const Dialect& dialect) {
  const bool wants_more = filter(records);
  if (!selects_in_order()) return wants_more;
  records.list = pick_lines(records, !wants_more || (records.block.is_last && !records.fault));
  if (row_lines_ > 1) join_wrapped(records, dialect);
  return wants_more;
}

/// Lines that may turn out to be the footer, or that start a row that is not whole yet, are given back.
std::vector<Record> LineSelector::pick_lines(Records& records, bool is_last) {
  const std::vector<Record>& lines = records.list;
  const std::size_t usable = lines.size() - (page_rows_ > 0 ? 0 : std::min(footer_, lines.size()));
  std::vector<Record> picked;
  picked.reserve(usable);
  std::size_t at = 0;
  while (at < usable) {
    const bool is_row = page_rows_ == 0 || (page_place_ >= header_ && page_place_ < header_ + page_rows_);
    if (is_row && at + row_lines_ > usable && !is_last) break;
    const std::size_t end = std::min(usable, at + (is_row ? row_lines_ : 1));
    for (; at < end; ++at) {
      if (is_row) picked.push_back(lines[at]);
    }
    if (!is_row) ++margin_lines_;
    if (page_rows_ > 0) page_place_ = (page_place_ + 1) % (header_ + page_rows_ + footer_);
  }
  if (is_last && usable < lines.size()) ++margin_lines_;
  if (!is_last) records.give_back(at);
  return picked;
}

void LineSelector::join_wrapped(Records& records, const Dialect& dialect) const {
  std::string text;
  for (std::size_t at = 0; at < records.list.size(); ++at) {
    text += records.text(records.list[at]);
    if ((at + 1) % row_lines_ == 0 || at + 1 == records.list.size()) text += '\n';
  }
  const auto rows_size = static_cast<std::uint32_t>(text.size());
  text += records.block.text.substr(records.used);

  Dialect lines = dialect;
  lines.line_ends = LineEnds::Mixed;
  lines.skips_empty_lines = false;
  const Block block = Block::copy_of(text, 0, records.block.is_last);
  Records joined = tokenize(lines, {block.buffer, block.text.substr(0, rows_size), 0, true});
  const auto line_of = [&](std::size_t row) {
    return records.list[std::min(row * row_lines_, records.list.size() - 1)].line;
  };
  for (std::size_t row = 0; row < joined.list.size(); ++row) joined.list[row].line = line_of(row);
  if (joined.fault) records.fault = {line_of(joined.list.size()), joined.fault->message};

  records.block = block;
  records.used = rows_size;
  records.list = std::move(joined.list);
  records.mark_buffer = joined.mark_buffer;
}

}
