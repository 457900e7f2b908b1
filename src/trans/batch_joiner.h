#pragma once

#include <unordered_set>
#include <vector>

#include "samovar/batch.h"

namespace samovar {

/// Makes one batch of several small ones, without copying long text. Each split of a stream cuts its batches up, so
/// without this a flow would slow down with every split and merge.
class BatchJoiner {
 public:
  static bool is_small(const Batch& batch, std::size_t batch_rows) { return batch.rows() < batch_rows / 8; }

  BatchJoiner(Batch first, std::size_t batch_rows);

  bool is_full() const;
  /// Not if it is large, or if a lazy column would have to be converted, since that could fail.
  bool can_add(const Batch& batch) const;
  void add(Batch batch);
  /// In the first batch's layout.
  Batch finish() const;

 private:
  Column join_column(std::size_t index) const;

  std::size_t batch_rows_;
  std::vector<Batch> parts_;
  std::size_t rows_ = 0;
  std::unordered_set<const char*> buffers_;  ///< That the parts keep alive; pieces of one batch share most of them.
  std::size_t bytes_ = 0;
  std::size_t most_bytes_ = 0;
};

}
