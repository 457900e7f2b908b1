#include "cross_product.h"

#include <algorithm>

#include "samovar/sdk/gather.h"

namespace samovar {

CrossProduct::CrossProduct(std::vector<const BatchStore*> stores, std::size_t batch_rows, Sink sink)
    : stores_(std::move(stores)), batch_rows_(batch_rows), sink_(std::move(sink)) {
  for (const BatchStore* store : stores_) {
    Batch& whole = wholes_.emplace_back();
    if (store->empty() || store->rows() > batch_rows_) continue;
    std::vector<Batch> batches(store->size());
    for (std::size_t index = 0; index < batches.size(); ++index) batches[index] = store->at(index);
    whole = batches.size() == 1 ? batches.front() : concat(batches);
  }
}

void CrossProduct::expand(const std::vector<Batch>& parts) const {
  const std::size_t level = parts.size() - 1;
  if (level == stores_.size()) return sink_(parts);
  const std::size_t rows = parts.front().rows();
  if (const Batch& whole = wholes_[level]; !whole.empty()) {
    const std::size_t step = batch_rows_ / whole.rows();
    for (std::size_t first = 0; first < rows; first += step) pair(parts, first, std::min(step, rows - first), whole);
    return;
  }
  const BatchStore& store = *stores_[level];
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t index = 0; index < store.size(); ++index) pair(parts, row, 1, store.at(index));
  }
}

void CrossProduct::pair(const std::vector<Batch>& parts, std::size_t first, std::size_t count,
                        const Batch& inner) const {
  Selection outer_rows(count * inner.rows());
  Selection inner_rows(outer_rows.size());
  std::size_t next = 0;
  for (std::size_t outer = first; outer < first + count; ++outer) {
    for (std::uint32_t row = 0; row < inner.rows(); ++row, ++next) {
      outer_rows[next] = outer;
      inner_rows[next] = row;
    }
  }
  std::vector<Batch> paired;
  paired.reserve(parts.size() + 1);
  for (const Batch& part : parts) paired.push_back(gather(part, outer_rows));
  paired.push_back(count == 1 ? inner : gather(inner, inner_rows));
  expand(paired);
}

Batch side_by_side(const Layout& layout, const std::vector<Batch>& parts) {
  std::vector<Column> columns;
  for (const Batch& part : parts) columns.insert(columns.end(), part.columns().begin(), part.columns().end());
  return {layout, std::move(columns), parts.front().rows()};
}

}
