#pragma once

#include "keyed/lookup.h"
#include "samovar/sdk/key_table.h"
#include "samovar/sdk/keys.h"
#include "samovar/sdk/spill.h"

namespace samovar::database {

/// Encodes fields so that only identical values meet: no trimming, padding or case rule applies.
KeyEncoder exact_keys(const RowMeta& fields, const std::vector<std::size_t>& indexes, const Conventions& conventions);

/// Remembers what a Lookup found for each key. It forgets all when it holds twice its size, or reaches the budget.
class RowCache {
 public:
  /// A size of 0 leaves only the budget.
  RowCache(KeyEncoder encoder, std::size_t size, MemoryBudget& budget)
      : encoder_(std::move(encoder)), size_(size), reservation_(budget) {}

  /// As Lookup::find, which is asked once for each key that is not remembered. It must have a result layout.
  Matches find(const Batch& rows, Lookup& lookup);
  /// Remembers the given rows of `values` under the keys of the same rows of `rows`, unless those are known.
  void add(const Batch& rows, const Batch& values, const Selection& which);

 private:
  void add_keys(const Column& keys, const Batch& values, const Selection& which);
  void collect(const Selection& ids, std::vector<Batch>& parts, Selection& positions) const;

  KeyEncoder encoder_;
  std::size_t size_;
  Reservation reservation_;
  KeyTable keys_;
  std::vector<Batch> chunks_;  ///< The values by key id. Each has more than twice the rows of the next.
  std::size_t chunk_bytes_ = 0;
};

}
