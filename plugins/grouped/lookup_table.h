#pragma once

#include "samovar/sdk/key_table.h"
#include "sorted_lookup.h"

namespace samovar::grouped {

/// The values of the last row of each key, in memory.
class LookupTable {
 public:
  explicit LookupTable(MemoryBudget& budget) : reservation_(budget) {}

  /// Adds the rows. False if they took the table past the budget, so that it should be moved.
  bool add(const Column& keys, const Batch& values);
  /// Defines all the rows there, in their order, and gives the memory back.
  void move_to(SortedLookup& sorted);

  /// Ends the adding, of at least one row. The columns have a row for each key.
  std::vector<Column> take_values();
  /// For each key, its row in those columns or `no_row`.
  Selection find(const Column& keys) const { return table_.find(keys.cells<Text>()); }

 private:
  Reservation reservation_;
  KeyTable table_;
  std::vector<Batch> parts_;
  std::size_t part_bytes_ = 0;
  LargeVector<std::uint32_t> ids_;  ///< The key of each row of the parts.
};

}
