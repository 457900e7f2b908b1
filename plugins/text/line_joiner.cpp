#include "line_joiner.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "samovar/sdk/prefetch.h"

namespace samovar {
namespace {

/// The compiler maps these to the vector registers that every processor of its target has.
using Bytes = char __attribute__((vector_size(16)));
using Words = std::uint64_t __attribute__((vector_size(16)));

template <class Wide>
Wide load(const void* from) {
  Wide value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class Wide>
Wide move(const char* from, char* to) {
  const auto value = load<Wide>(from);
  std::memcpy(to, &value, sizeof value);
  return value;
}

char* put(std::string_view text, char* out) { return out + text.copy(out, text.size()); }

/// Copies values while it looks for the bytes that may call for an enclosure. It writes up to 16 bytes past a value's
/// end, but reads none.
class MarkedCopy {
 public:
  explicit MarkedCopy(const LineSyntax& syntax)
      : separator_(first_byte_of(syntax.separator)), enclosure_(first_byte_of(syntax.enclosure)) {}

  /// Whether there was such a byte.
  bool operator()(const Text& cell, char* out) const {
    const auto found = reinterpret_cast<Words>(cell.is_inline() ? copy_inline(cell, out) : copy_long(cell.view(), out));
    return (found[0] | found[1]) != 0;
  }

 private:
  static Bytes first_byte_of(std::string_view mark) {
    Bytes repeated;
    std::memset(&repeated, mark.empty() ? '\n' : mark[0], sizeof repeated);
    return repeated;
  }

  Bytes marks_in(Bytes bytes) const {
    return reinterpret_cast<Bytes>((bytes == separator_) | (bytes == enclosure_) | (bytes == '\n') | (bytes == '\r'));
  }

  Bytes copy_inline(const Text& cell, char* out) const {
    const Bytes bytes =
        __builtin_shufflevector(load<Bytes>(&cell), Bytes{}, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19);
    std::memcpy(out, &bytes, sizeof bytes);
    return marks_in(bytes);
  }

  Bytes copy_long(std::string_view text, char* out) const {
    const char* from = text.data();
    const std::size_t size = text.size();
    if (size <= 32) {  // four moves that overlap as needed spare a branch on the size
      const std::size_t last = size - 8;
      const auto word = [&](std::size_t at) { return move<std::uint64_t>(from + at, out + at); };
      const Words front{word(0), word(std::min<std::size_t>(8, last))};
      const Words back{word(std::min<std::size_t>(16, last)), word(last)};
      return marks_in(reinterpret_cast<Bytes>(front)) | marks_in(reinterpret_cast<Bytes>(back));
    }
    Bytes found = marks_in(move<Bytes>(from + size - 16, out + size - 16));
    for (std::size_t at = 0; at < size - 16; at += 16) found |= marks_in(move<Bytes>(from + at, out + at));
    return found;
  }

  Bytes separator_;
  Bytes enclosure_;
};

/// A column as the inner loop wants it, with the text that follows each of its values.
struct Source {
  const Text* cells;
  std::string_view tail;
  std::uint64_t short_tail = 0;
  bool has_long_texts = false;
};

[[gnu::noinline]] char* put_carefully(std::string_view value, const LineSyntax& syntax, char* out) {
  const bool encloses = syntax.encloses_all ? !value.empty() : syntax.needs_enclosure(value);
  return encloses ? syntax.enclose(value, out) : put(value, out);
}

/// Which values get enclosures.
enum class Enclosed { None, Marked, All };

/// No tail is longer than a word. If all values get an enclosure, it is one byte.
template <Enclosed Which>
void join_quickly(std::span<const Source> sources, const LineSyntax& syntax, Lines& lines) {
  const MarkedCopy copy(syntax);
  char* const begin = lines.bytes.data();
  char* out = begin;
  const char enclosure = syntax.enclosure[0];
  const std::span<std::size_t> ends = std::span(lines.starts).subspan(1);
  std::vector<const Text*> scattered;
  for (const Source& source : sources) {
    if (source.has_long_texts) scattered.push_back(source.cells);
  }
  for (std::size_t row = 0; row < ends.size(); ++row) {
    for (const Text* cells : scattered) prefetch_text({cells, ends.size()}, row, 8);
    for (const Source& source : sources) {
      const Text cell = source.cells[row];
      if (copy(cell, Which == Enclosed::All ? out + 1 : out) && Which != Enclosed::None) [[unlikely]] {
        out = put_carefully(source.cells[row].view(), syntax, out);
      } else if constexpr (Which == Enclosed::All) {
        out[0] = out[cell.size() + 1] = enclosure;
        out += cell.empty() ? 0 : cell.size() + 2;
      } else {
        out += cell.size();
      }
      std::memcpy(out, &source.short_tail, sizeof source.short_tail);
      out += source.tail.size();
    }
    ends[row] = out - begin;
  }
}

void join_carefully(std::span<const Source> sources, const LineSyntax& syntax, Lines& lines) {
  char* out = lines.bytes.data();
  for (std::size_t row = 0; row + 1 < lines.starts.size(); ++row) {
    for (const Source& source : sources) out = put(source.tail, put_carefully(source.cells[row].view(), syntax, out));
    if (sources.empty()) out = put(syntax.line_end, out);
    lines.starts[row + 1] = out - lines.bytes.data();
  }
}

}

bool LineSyntax::needs_enclosure(std::string_view value) const {
  if (!encloses_marks || enclosure.empty()) return false;
  const auto holds = [&](auto mark) { return value.find(mark) != std::string_view::npos; };
  return (!separator.empty() && holds(std::string_view(separator))) || holds(std::string_view(enclosure)) ||
         (encloses_line_breaks && (holds('\n') || holds('\r')));
}

char* LineSyntax::enclose(std::string_view value, char* out) const {
  out = put(enclosure, out);
  for (std::size_t at = 0; !enclosure.empty() && (at = value.find(enclosure)) != std::string_view::npos;) {
    out = put(enclosure, put(value.substr(0, at + enclosure.size()), out));
    value.remove_prefix(at + enclosure.size());
  }
  return put(enclosure, put(value, out));
}

Lines join_lines(std::span<const Column> columns, std::size_t rows, const LineSyntax& syntax) {
  std::vector<Source> sources;
  std::size_t most = rows * syntax.line_end.size();
  bool is_quick = !columns.empty() && !(syntax.encloses_all && syntax.enclosure.size() > 1);
  for (const Column& column : columns) {
    const auto cells = column.cells<Text>();
    Source source{cells.data(), &column == &columns.back() ? syntax.line_end : syntax.separator};
    source.tail.copy(reinterpret_cast<char*>(&source.short_tail), sizeof source.short_tail);
    is_quick = is_quick && source.tail.size() <= sizeof source.short_tail;
    source.has_long_texts = !column.buffers().empty();
    sources.push_back(source);
    for (const Text& cell : cells) most += syntax.most_enclosed_size(cell.size()) + syntax.separator.size();
  }
  Lines lines{Buffer(most), std::vector<std::size_t>(rows + 1)};
  if (!is_quick) {
    join_carefully(sources, syntax, lines);
  } else if (syntax.enclosure.empty() || !(syntax.encloses_all || syntax.encloses_marks)) {
    join_quickly<Enclosed::None>(sources, syntax, lines);
  } else if (syntax.encloses_all) {
    join_quickly<Enclosed::All>(sources, syntax, lines);
  } else {
    join_quickly<Enclosed::Marked>(sources, syntax, lines);
  }
  return lines;
}

}
