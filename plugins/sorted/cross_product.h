#pragma once

#include <functional>
#include <vector>

#include "samovar/sdk/batch_store.h"

namespace samovar {

/// Pairs rows with every combination of the rows of some stores, a batch at a time.
class CrossProduct {
 public:
  /// One batch for the given rows and one for each store, all equally long.
  using Sink = std::function<void(const std::vector<Batch>& parts)>;

  /// The rows of a later store change faster. The stores must not change while this lives.
  CrossProduct(std::vector<const BatchStore*> stores, std::size_t batch_rows, Sink sink);

  void expand(const Batch& rows) const { expand(std::vector{rows}); }

 private:
  void expand(const std::vector<Batch>& parts) const;
  void pair(const std::vector<Batch>& parts, std::size_t first, std::size_t count, const Batch& inner) const;

  std::vector<const BatchStore*> stores_;
  std::vector<Batch> wholes_;  ///< All the rows of each store, if they fit one batch.
  std::size_t batch_rows_;
  Sink sink_;
};

/// The columns of the parts side by side.
Batch side_by_side(const Layout& layout, const std::vector<Batch>& parts);

}
