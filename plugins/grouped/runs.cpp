#include "runs.h"

#include <cstring>
#include <type_traits>

namespace samovar::grouped {
namespace {

/// Marks each row whose value may differ from the one before.
void mark_changes(const Column& values, std::vector<std::uint8_t>& changed) {
  with_cell(values.type(), [&]<class Cell>(Cell) {
    const auto cells = values.cells<Cell>();
    const auto bytes = std::as_bytes(cells);
    for (std::size_t row = 1; row < cells.size(); ++row) {
      if constexpr (std::is_same_v<Cell, Text>) {
        changed[row] |= cells[row] == cells[row - 1] ? 0 : 1;
      } else {
        const std::byte* cell = bytes.data() + row * sizeof(Cell);
        changed[row] |= std::memcmp(cell, cell - sizeof(Cell), sizeof(Cell)) == 0 ? 0 : 1;
      }
    }
  });
  if (values.validity() == nullptr) return;
  for (std::size_t row = 1; row < values.size(); ++row)
    changed[row] |= values.is_null(row) == values.is_null(row - 1) ? 0 : 1;
}

}

Selection RunKeys::starts(const Batch& batch) {
  constexpr std::size_t long_run = 16;
  std::vector<std::uint8_t> changed(batch.rows());
  for (const std::size_t index : indexes_) mark_changes(batch.column(index), changed);
  Selection candidates{0};
  for (std::uint32_t row = 1; row < changed.size(); ++row) {
    if (changed[row] == 0) continue;
    if (candidates.size() * long_run > batch.rows()) return finder_.starts(keys_.encode(batch));
    candidates.push_back(row);
  }
  Selection starts = finder_.starts(keys_.encode(gather(batch, candidates)));
  for (std::uint32_t& start : starts) start = candidates[start];
  return starts;
}

void RunSplitter::add(const Batch& batch, const Selection& starts) {
  Selection ids;
  Selection last_rows;
  for (const std::uint32_t start : starts) {
    if (start == 0) {
      close();
      continue;
    }
    ids.resize(start, static_cast<std::uint32_t>(last_rows.size()));
    last_rows.push_back(start - 1);
  }
  const std::size_t whole = ids.size();
  if (whole > 0) {
    consumer_.add(batch.slice(0, whole), {ids, last_rows.size()});
    consumer_.complete(filter(batch, last_rows));
  }
  ids.assign(batch.rows() - whole, 0);
  consumer_.add(batch.slice(whole, ids.size()), {ids, 1});
  last_row_ = batch.slice(batch.rows() - 1, 1);
}

bool RunSplitter::close() {
  if (!last_row_) return false;
  consumer_.complete(*last_row_);
  last_row_.reset();
  return true;
}

}
