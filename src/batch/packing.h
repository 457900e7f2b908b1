#pragma once

#include <algorithm>
#include <cstring>

#include "samovar/column.h"

namespace samovar {

/// Copies bytes that do not fit a cell. It spares the usual lengths the call that memcpy of a varying size costs.
inline void move_bytes(char* to, std::string_view bytes) {
  const char* from = bytes.data();
  const std::size_t size = bytes.size();
  if (size < 12 || size > 48) {
    std::memcpy(to, from, size);
    return;
  }
  for (std::size_t part = 0; part < 4; ++part) {
    const std::size_t at = std::min(12 * part, size - 12);
    std::memcpy(to + at, from + at, 12);
  }
}

/// How many bytes the cells of a column that is not lazy point to.
inline std::size_t external_size(const Column& column) {
  return with_cell(column.type(), [&]<class Cell>(Cell /*kind*/) {
    std::size_t bytes = 0;
    if constexpr (std::is_same_v<Cell, Text>) {
      for (const Text& cell : column.cells<Text>()) bytes += cell.size() * (cell.is_inline() ? 0 : 1);  // no branch
    } else if constexpr (PointingCell<Cell>) {
      for (const Cell& cell : column.cells<Cell>()) bytes += cell.external().size();
    }
    return bytes;
  });
}

/// Copies a column's cells to `cells`, and the bytes that they point to, back to back, to `bytes`. Returns the end of
/// those bytes.
inline char* pack_cells(const Column& column, char* cells, char* bytes) {
  with_cell(column.type(), [&]<class Cell>(Cell /*kind*/) {
    Cell* to = reinterpret_cast<Cell*>(cells);
    for (Cell cell : column.cells<Cell>()) {
      if constexpr (PointingCell<Cell>) {
        if (!cell.is_inline()) {
          const std::string_view external = cell.external();
          move_bytes(bytes, external);
          cell.relocate(bytes);
          bytes += external.size();
        }
      }
      *to++ = cell;
    }
  });
  return bytes;
}

}
