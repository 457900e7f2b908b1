#include "reader/tokenizer.h"

#include <algorithm>
#include <array>

#include "samovar/error.h"

namespace samovar::text {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

bool is_break(char byte) { return byte == '\n' || byte == '\r'; }

bool has_at(std::string_view text, std::size_t at, std::string_view symbol) {
  return !symbol.empty() && at < text.size() && text[at] == symbol[0] &&
         (symbol.size() == 1 || text.substr(at).starts_with(symbol));
}

char first_byte(const std::string& symbol) { return symbol.empty() ? '\n' : symbol[0]; }

/// The length of an escape at `at` together with the escape or `symbol` that it protects, or 0.
std::size_t escaped_size(const Dialect& dialect, std::string_view text, std::size_t at, std::string_view symbol) {
  if (!has_at(text, at, dialect.escape)) return 0;
  const std::size_t size = dialect.escape.size();
  if (has_at(text, at + size, symbol)) return size + symbol.size();
  return has_at(text, at + size, dialect.escape) ? 2 * size : 0;
}

/// The text between a field's enclosures, if it has both. Blanks may follow the closing one.
std::optional<std::string_view> enclosed_part(std::string_view raw, std::string_view enclosure) {
  if (!has_at(raw, 0, enclosure)) return {};
  raw.remove_prefix(enclosure.size());
  while (raw.ends_with(' ') && !raw.ends_with(enclosure)) raw.remove_suffix(1);
  if (!raw.ends_with(enclosure)) return {};
  return raw.substr(0, raw.size() - enclosure.size());
}

class Tokenizer {
 public:
  Tokenizer(const Dialect& dialect, Records& records, std::size_t most)
      : dialect_(dialect), out_(records), text_(records.block.text), most_(most) {
    for (const char byte : {'\n', '\r', first_byte(dialect.separator), first_byte(dialect.escape)}) {
      stops_[static_cast<unsigned char>(byte)] = true;
    }
  }

  void run() {
    if (dialect_.record_size > 0) return cut_by_size();
    const bool can_scan = dialect_.separator.size() <= 1 && dialect_.enclosure.size() <= 1;
    out_.list.reserve(std::min(most_, text_.size() / 64));
    while (wants_more()) {
      if (can_scan && scan_window()) continue;
      if (!wants_more() || !read_record()) break;
    }
  }

 private:
  /// What a record holds beside plain fields.
  struct Oddities {
    bool needs_decoding = false;
    bool has_breaks = false;
    bool has_stray_enclosure = false;
  };

  bool wants_more() const { return out_.used < text_.size() && out_.list.size() < most_ && !out_.fault; }
  std::uint32_t* marks() const { return reinterpret_cast<std::uint32_t*>(out_.mark_buffer.data()); }

  void reserve_marks(std::size_t more) {
    const std::size_t needed = (mark_count_ + more) * sizeof(std::uint32_t);
    if (needed <= out_.mark_buffer.size()) return;
    const Buffer larger(std::max({needed, 2 * out_.mark_buffer.size(), text_.size()}));
    std::copy_n(marks(), mark_count_, reinterpret_cast<std::uint32_t*>(larger.data()));
    out_.mark_buffer = larger;
  }

  void add_mark(std::size_t offset) {
    reserve_marks(1);
    marks()[mark_count_++] = static_cast<std::uint32_t>(offset);
  }

  std::uint32_t start_record() {
    add_mark(out_.used - out_.gap);
    return mark_count_ - 1;
  }

  void cut_by_size() {
    while (wants_more() && (out_.block.is_last || text_.size() - out_.used >= dialect_.record_size)) {
      out_.list.push_back({start_record(), 1, 1, out_.lines++});
      out_.used = static_cast<std::uint32_t>(std::min(text_.size(), out_.used + dialect_.record_size));
      add_mark(out_.used);
    }
  }

  /// Takes the records that a scan finds. Returns false if another scan may find none.
  bool scan_window() {
    const std::uint32_t from = out_.used;
    const auto to = static_cast<std::uint32_t>(std::min<std::size_t>(text_.size(), from + Scan::window));
    reserve_marks(to - from + Scan::slack + 1);
    const std::uint32_t base = start_record();
    const std::uint32_t* found = marks();
    const std::size_t count =
        dialect_.scanner.run({text_.data(), from, to, first_byte(dialect_.separator), first_byte(dialect_.enclosure),
                              first_byte(dialect_.escape), marks() + mark_count_, line_ends_.data(), odd_ends_.data()});
    const std::uint16_t* odd = odd_ends_.data();
    std::uint32_t first = base;
    for (std::size_t i = 0; i < count && wants_more(); ++i) {
      const std::uint32_t last = base + 1 + line_ends_[i];
      const std::uint32_t fields = last - first;
      if (dialect_.bare_breaks && fields < dialect_.columns && !continues_line_end(found[last])) break;
      if (*odd > line_ends_[i]) {
        end_record({first, fields, fields, out_.lines}, found[last]);
      } else {
        if (!end_odd_record({first, fields, base + *odd - first, out_.lines})) break;
        while (*odd <= line_ends_[i]) ++odd;
      }
      first = last;
    }
    mark_count_ = first + 1;
    return out_.used - from > Scan::window / 2;
  }

  /// For a scanned record that may hold line ends. Returns false if the dialect forbids those that it has.
  bool end_odd_record(const Record& record) {
    const std::uint32_t* mark = out_.marks(record);
    const std::uint32_t begin = mark[record.plain_fields] + 1;
    const std::uint32_t breaks = count_breaks(text_.substr(begin, mark[record.fields] - begin));
    if (breaks > 0 && !dialect_.enclosed_breaks) return false;
    end_record(record, mark[record.fields]);
    out_.lines += breaks;
    return true;
  }

  /// Whether the CR or LF at `at` belongs to the line end before it.
  bool continues_line_end(std::size_t at) const {
    if (at != out_.used) return false;
    if (dialect_.line_ends == LineEnds::Mixed) return out_.seam.after_cr && text_[at] == '\n';
    return dialect_.line_ends != LineEnds::Each && out_.seam.half_open;
  }

  /// Each CR and LF comes here as the end of a record, which may be empty and may be no record at all.
  [[gnu::always_inline]] void end_record(const Record& record, std::uint32_t end) {
    Seam& seam = out_.seam;
    const bool is_empty = end == out_.used;
    if (continues_line_end(end)) {
      seam.half_open = seam.skips_all;
    } else if (dialect_.line_ends == LineEnds::Pairs && seam.half_open) {
      return fail_on_single_line_end();
    } else {
      if (!is_empty || !dialect_.skips_empty_lines) out_.list.push_back(record);
      seam.half_open = true;
      seam.skips_all =
          dialect_.line_ends == LineEnds::Greedy && dialect_.columns > 0 && record.fields > dialect_.columns;
    }
    if (end < text_.size()) {
      out_.lines += is_empty && seam.after_cr && text_[end] == '\n' ? 0 : 1;
      seam.after_cr = text_[end++] == '\r';
    }
    out_.used = end;
  }

  void fail_on_single_line_end() {
    out_.fault = {out_.lines,
                  "the line before does not end with CR LF, but the step's format is DOS; set the format to mixed"};
  }

  /// Takes one record of any kind. Returns false if the text ends before the record does.
  bool read_record() {
    const std::uint32_t first = start_record();
    Oddities odd;
    std::uint32_t plain_fields = 0;
    std::size_t at = out_.used;
    for (;; at += dialect_.separator.size()) {
      const bool takes_breaks = dialect_.bare_breaks && mark_count_ - first < dialect_.columns &&
                                !(at < text_.size() && is_break(text_[at]) && continues_line_end(at));
      at = has_at(text_, at, dialect_.enclosure) ? enclosed_end(at, odd) : bare_end(at, takes_breaks, odd);
      if (at == nowhere || (at == text_.size() && !out_.block.is_last)) return false;
      add_mark(at);
      plain_fields += odd.needs_decoding ? 0 : 1;
      if (at == text_.size() || is_break(text_[at])) break;
    }
    const std::uint32_t fields = mark_count_ - first - 1;
    const Record record{first, fields, plain_fields, out_.lines};
    if (odd.has_stray_enclosure &&
        (fields < dialect_.columns || (dialect_.columns_are_exact && fields > dialect_.columns))) {
      out_.fault = {out_.lines, fmt::format("an enclosure {} is not closed or not doubled, which leaves {} fields in "
                                            "place of {}: {}",
                                            dialect_.enclosure, fields, dialect_.columns, quote(out_.text(record)))};
      return false;
    }
    end_record(record, static_cast<std::uint32_t>(at));
    if (odd.has_breaks) out_.lines += count_breaks(out_.text(record));
    return true;
  }

  std::size_t bare_end(std::size_t at, bool takes_breaks, Oddities& odd) const {
    for (; at < text_.size(); ++at) {
      if (!stops_[static_cast<unsigned char>(text_[at])]) continue;
      if (is_break(text_[at])) {
        if (!takes_breaks) break;
        odd.has_breaks = true;
      } else if (has_at(text_, at, dialect_.separator)) {
        break;
      } else if (const std::size_t size = escaped_size(dialect_, text_, at, dialect_.separator)) {
        odd.needs_decoding = true;
        at += size - 1;
      }
    }
    return at;
  }

  /// Where the first enclosure from `at` on is that is neither doubled nor escaped, or else where the field must end.
  std::size_t find_closing(std::size_t at, bool& has_breaks) const {
    const std::string_view enclosure = dialect_.enclosure;
    for (; at < text_.size(); ++at) {
      if (text_[at] != enclosure[0] && !stops_[static_cast<unsigned char>(text_[at])]) continue;
      if (is_break(text_[at])) {
        if (!dialect_.enclosed_breaks) break;
        has_breaks = true;
      } else if (const std::size_t size = escaped_size(dialect_, text_, at, enclosure)) {
        at += size - 1;
      } else if (has_at(text_, at, enclosure)) {
        if (!has_at(text_, at + enclosure.size(), enclosure)) break;
        at += 2 * enclosure.size() - 1;
      }
    }
    return at;
  }

  std::size_t enclosed_end(std::size_t begin, Oddities& odd) {
    const std::size_t size = dialect_.enclosure.size();
    odd.needs_decoding = true;
    bool has_breaks = false;
    const std::size_t closing = find_closing(begin + size, has_breaks);
    odd.has_breaks |= has_breaks;
    if (!has_at(text_, closing, dialect_.enclosure)) {
      if (!dialect_.enclosed_breaks) return closing;
      return out_.block.is_last ? fail_on_open_enclosure(begin) : nowhere;
    }
    const std::size_t end = bare_end(closing + size, false, odd);
    if (end == text_.size() && !out_.block.is_last) return nowhere;
    if (text_.substr(0, end).find_first_not_of(' ', closing + size) == nowhere) return end;

    // Single enclosures inside a field are data (csv-input-undoubled-inner-quotes), unless they show that an
    // enclosure was left open and has swallowed lines.
    odd.has_stray_enclosure = true;
    const std::string_view before = text_.substr(0, closing);
    const bool opens_field = is_break(before.back()) || before.ends_with(dialect_.separator);
    if (has_breaks && (opens_field || !enclosed_part(text_.substr(begin, end - begin), dialect_.enclosure))) {
      return fail_on_open_enclosure(begin);
    }
    return end;
  }

  std::size_t fail_on_open_enclosure(std::size_t begin) {
    const std::string_view rest = text_.substr(begin);
    out_.fault = {out_.lines + count_breaks(text_.substr(out_.used, begin - out_.used)),
                  fmt::format("the enclosure {} that opens {} is not closed", dialect_.enclosure,
                              quote(rest.substr(0, rest.find_first_of("\r\n"))))};
    return nowhere;
  }

  const Dialect& dialect_;
  Records& out_;
  const std::string_view text_;
  const std::size_t most_;
  std::uint32_t mark_count_ = 0;
  std::array<bool, 256> stops_{};
  std::array<std::uint16_t, Scan::window + Scan::slack> line_ends_;
  std::array<std::uint16_t, Scan::window + Scan::slack> odd_ends_;
};

}

std::uint32_t count_breaks(std::string_view text) {
  std::uint32_t count = 0;
  for (std::size_t at = 0; (at = text.find('\r', at)) != nowhere; ++at) count += has_at(text, at + 1, "\n") ? 0 : 1;
  for (std::size_t at = 0; (at = text.find('\n', at)) != nowhere; ++at) ++count;
  return count;
}

Block Block::copy_of(std::string_view text, std::uint64_t position, bool is_last) {
  const Buffer buffer(lead + text.size());
  char* start = buffer.data() + lead;
  return {buffer, {start, text.copy(start, text.size())}, position, is_last};
}

void Records::give_back(std::size_t first) {
  if (first >= list.size()) return;
  used = begin(list[first]);
  lines = list[first].line;
  seam = {};
  list.resize(first);
}

Records tokenize(const Dialect& dialect, Block block, Seam seam, std::size_t most_records) {
  Records records;
  records.block = std::move(block);
  records.gap = static_cast<std::uint32_t>(std::max<std::size_t>(dialect.separator.size(), 1));
  records.seam = seam;
  Tokenizer(dialect, records, most_records).run();
  return records;
}

std::string_view field_value(const Dialect& dialect, std::string_view raw, std::string& scratch) {
  const std::optional<std::string_view> inner = enclosed_part(raw, dialect.enclosure);
  const std::string_view text = inner.value_or(raw);
  const std::string& symbol = inner ? dialect.enclosure : dialect.separator;
  // With an escape character, doubled enclosures stay doubled (text-input-escape-character).
  const char opener = first_byte(inner && dialect.escape.empty() ? dialect.enclosure : dialect.escape);

  const bool needs_work = text.find(opener) != nowhere || (dialect.breaks_become_lf && text.find('\r') != nowhere);
  if (!needs_work) return text;
  if (scratch.size() < text.size()) scratch.resize(text.size());
  char* out = scratch.data();
  for (std::size_t at = 0; at < text.size();) {
    std::size_t size = 1;
    if (text[at] == opener) {
      const bool is_doubled = inner && has_at(text, at, symbol) && has_at(text, at + symbol.size(), symbol);
      if (const std::size_t both = is_doubled ? 2 * symbol.size() : escaped_size(dialect, text, at, symbol)) {
        const std::size_t dropped = is_doubled ? symbol.size() : dialect.escape.size();
        at += dropped;
        size = both - dropped;
      }
    } else if (text[at] == '\r' && dialect.breaks_become_lf) {
      at += has_at(text, at + 1, "\n") ? 2 : 1;
      *out++ = '\n';
      continue;
    }
    for (; size > 0; --size) *out++ = text[at++];
  }
  return {scratch.data(), out};
}

}
