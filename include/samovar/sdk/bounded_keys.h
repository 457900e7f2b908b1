#pragma once

#include "samovar/sdk/key_table.h"
#include "samovar/sdk/spill.h"

namespace SAMOVAR_API samovar {

/// A KeyTable that takes no more keys once the memory budget is reached. Each key is then either in the table from
/// its first row on, or never. Its user sends the rows of the other keys through a Sorter, which brings equal keys
/// together in their original order, in bounded memory however the keys are spread.
class BoundedKeys {
 public:
  explicit BoundedKeys(MemoryBudget& budget) : reservation_(budget) {}

  std::size_t size() const { return table_.size(); }
  const Text& key(std::uint32_t id) const { return table_.key(id); }
  bool is_full() const { return full_; }

  /// As KeyTable::insert, but a new key gets `no_row` if the table is full.
  Selection place(const Column& keys, Selection& added) {
    return full_ ? table_.find(keys.cells<Text>()) : table_.insert(keys.cells<Text>(), &added);
  }

  /// Call it after each batch, with the bytes that are kept beside the table for its keys.
  void account(std::size_t other_bytes = 0) {
    const std::size_t bytes = table_.memory() + other_bytes;
    full_ = full_ || !reservation_.try_resize(2 * bytes);  // the next batch may double every array
    if (full_) reservation_.resize(bytes);
  }

  void clear() {
    table_ = {};
    reservation_.resize(0);
    full_ = false;
  }

 private:
  KeyTable table_;
  Reservation reservation_;
  bool full_ = false;
};

}
