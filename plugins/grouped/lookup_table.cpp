#include "lookup_table.h"

#include <utility>

namespace samovar::grouped {

bool LookupTable::add(const Column& keys, const Batch& values) {
  const Selection ids = table_.insert(keys.cells<Text>());
  ids_.insert(ids_.end(), ids.begin(), ids.end());
  part_bytes_ += retained_bytes(parts_.emplace_back(compact(values)));
  // The parts are yet to be copied into whole columns, and the next rows may double the arrays.
  return reservation_.try_resize(2 * (part_bytes_ + table_.memory() + ids_.capacity() * sizeof(std::uint32_t)));
}

void LookupTable::move_to(SortedLookup& sorted) {
  auto id = ids_.begin();
  for (Batch& part : parts_) {
    ColumnBuilder keys(Type::Binary);
    while (keys.size() < part.rows()) keys.append_text(table_.key(*id++).view());
    sorted.define(keys.finish(), std::exchange(part, {}).columns());
  }
  table_ = {};
  ids_ = LargeVector<std::uint32_t>();
  reservation_.resize(0);
}

std::vector<Column> LookupTable::take_values() {
  Batch values = concat(std::exchange(parts_, {}));
  if (table_.size() < ids_.size()) {
    Selection last_rows(table_.size());
    for (std::uint32_t row = 0; row < ids_.size(); ++row) last_rows[ids_[row]] = row;
    values = gather(values, last_rows);
  }
  ids_ = LargeVector<std::uint32_t>();
  reservation_.resize(std::min(reservation_.size(), table_.memory() + values.memory()));
  return values.columns();
}

}
