#include "samovar/expr/combine.h"

#include <algorithm>
#include <numeric>

#include "samovar/expr/map_rows.h"
#include "value/scaled.h"

namespace samovar {
namespace {

std::string too_long() { return fmt::format("the text would be longer than {} bytes", max_combined_text); }

char* reserve_text(Arena& arena, Int128 size) {
  if (size > static_cast<Int128>(max_combined_text)) {
    throw Error(ErrorKind::Data, too_long());
  }
  return arena.reserve(static_cast<std::size_t>(size));
}

}

Column coalesce(const Column& a, const Column& b) {
  const std::uint64_t* present = a.validity();
  if (present == nullptr) return a;
  ColumnBuilder result(a.type(), a.size());
  result.share_buffers(a);
  result.share_buffers(b);
  with_cell(a.type(), [&]<class Cell>(Cell /*kind*/) {
    const std::array<const Cell*, 2> sources{b.cells<Cell>().data(), a.cells<Cell>().data()};
    const std::span<Cell> cells = result.cells<Cell>();
    for (std::size_t row = 0; row < cells.size(); ++row) cells[row] = sources[present[row / 64] >> (row % 64) & 1][row];
  });
  if (b.validity() != nullptr) {
    for (std::size_t row = 0; row < a.size(); ++row) {
      if (a.is_null(row) && b.is_null(row)) result.set_null(row);
    }
  }
  return result.finish();
}

Column concatenate(std::span<const Column> parts, const std::string& field, RowErrors& errors) {
  ColumnBuilder result(Type::String, parts.front().size());
  const std::span<Text> cells = result.cells<Text>();
  std::vector<const Text*> sources;
  std::vector<std::size_t> sizes(cells.size());
  for (const Column& part : parts) {
    result.inherit_nulls(part);
    const Text* source = sources.emplace_back(part.cells<Text>().data());
    for (std::size_t row = 0; row < sizes.size(); ++row) sizes[row] += source[row].size();
  }
  for (std::size_t row = 0; row < sizes.size(); ++row) {
    if (sizes[row] <= max_combined_text) continue;
    Blame{errors, field}.add(row, too_long());
    result.set_null(row);
    sizes[row] = 0;
  }

  const Buffer bytes(std::accumulate(sizes.begin(), sizes.end(), std::size_t{0}));
  char* to = bytes.data();
  for (std::size_t row = 0; row < sizes.size(); ++row) {
    if (sizes[row] == 0) continue;
    for (const Text* source : sources) {
      const Text& text = source[row];
      // A move of fixed size needs no call, and the buffer has padding.
      std::memcpy(to, text.data(), Text::inline_capacity);
      if (!text.is_inline()) std::memcpy(to, text.data(), text.size());
      to += text.size();
    }
  }
  // In a pass of its own, since reading bytes that were just written in pieces would stall.
  const char* from = bytes.data();
  for (std::size_t row = 0; row < sizes.size(); from += sizes[row++]) cells[row] = Text({from, sizes[row]});
  result.arena().pin(bytes);
  return result.finish();
}

Column repeat_text(const Column& texts, const Column& counts, const std::string& field, RowErrors& errors) {
  const auto repeat = [](Arena& arena, const Text& text, std::int64_t count) {
    const Int128 size = Int128{count < 0 ? 1 : count} * text.size();
    char* to = reserve_text(arena, size);
    for (const char* end = to + size; to != end;) to = std::copy_n(text.data(), text.size(), to);
    return arena.commit(static_cast<std::size_t>(size));
  };
  return map_rows<Text, std::int64_t>(Type::String, {errors, field}, repeat, texts, counts);
}

Column logical_or(const Column& a, const Column& b) {
  RowErrors none;
  return map_rows<bool, bool>(
      Type::Boolean, {none, {}}, [](Arena&, bool x, bool y) { return x || y; }, a, b);
}

}
