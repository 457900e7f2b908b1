#pragma once

#include <cstring>

#include "samovar/column.h"

namespace samovar {

/// How many bytes the cells of a column that is not lazy point to.
inline std::size_t external_size(const Column& column) {
  return with_cell(column.type(), [&]<class Cell>(Cell /*kind*/) {
    std::size_t bytes = 0;
    if constexpr (PointingCell<Cell>) {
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
          std::memcpy(bytes, external.data(), external.size());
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
