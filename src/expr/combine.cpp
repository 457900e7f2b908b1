#include "samovar/expr/combine.h"

#include <algorithm>

#include "samovar/expr/map_rows.h"
#include "value/scaled.h"

namespace samovar {
namespace {

char* reserve_text(Arena& arena, Int128 size) {
  if (size > static_cast<Int128>(max_combined_text)) {
    fail(ErrorKind::Data, "the text would be longer than {} bytes", max_combined_text);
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
  std::vector<const Text*> sources;
  for (const Column& part : parts) {
    result.inherit_nulls(part);
    sources.push_back(part.cells<Text>().data());
  }
  const std::span<Text> cells = result.cells<Text>();
  for (std::size_t row = 0; row < cells.size(); ++row) {
    std::size_t size = 0;
    for (const Text* source : sources) size += source[row].size();
    if (size > max_combined_text) {
      Blame{errors, field}.add(row, fmt::format("the text would be longer than {} bytes", max_combined_text));
      result.set_null(row);
      continue;
    }
    char* to = result.arena().reserve(size + Text::inline_capacity);
    for (const Text* source : sources) {
      const Text& text = source[row];
      // A move of fixed size needs no call.
      std::memcpy(to, text.data(), Text::inline_capacity);
      if (!text.is_inline()) std::memcpy(to, text.data(), text.size());
      to += text.size();
    }
    cells[row] = result.arena().commit(size);
  }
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
