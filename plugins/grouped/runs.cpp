#include "runs.h"

namespace samovar::grouped {

void RunSplitter::add(const Batch& batch, const Column& keys) {
  const Selection starts = finder_.starts(keys);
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
