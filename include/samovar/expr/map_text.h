#pragma once

#include <string>

#include "samovar/column.h"
#include "samovar/sdk/prefetch.h"

/// The loops that kernels on String columns are made of. Both keep nulls, and call their function for them too, with
/// an empty text.
namespace SAMOVAR_API samovar {

/// `make(cell, row, result)` returns a row's new cell, which points into the input or into `result.arena()`. It may set
/// the row null.
template <class Make>
Column map_cells(const Column& texts, Make&& make) {
  const auto cells = texts.cells<Text>();
  ColumnBuilder result(texts.type(), cells.size());
  result.share_buffers(texts);
  result.inherit_nulls(texts);
  Text* made = result.cells<Text>().data();
  for (std::size_t row = 0; row < cells.size(); ++row) {
    prefetch_text(cells, row);
    made[row] = make(cells[row], row, result);
  }
  return result.finish();
}

/// `rewrite(text, out)` appends the new text to the empty `out`, or returns false to keep the old one.
template <class Rewrite>
Column map_text(const Column& texts, Rewrite&& rewrite) {
  std::string out;
  return map_cells(texts, [&](const Text& cell, std::size_t /*row*/, ColumnBuilder& result) {
    out.clear();
    return rewrite(cell.view(), out) ? result.arena().text(out) : cell;
  });
}

}
