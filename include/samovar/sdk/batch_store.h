#pragma once

#include <deque>
#include <optional>

#include "samovar/sdk/spill.h"

namespace SAMOVAR_API samovar {

/// The batch, or a compact copy if it keeps far more memory alive than its values need.
Batch retainable(const Batch& batch);
/// What holding the batch costs: its buffers and its bookkeeping.
std::size_t retained_bytes(const Batch& batch);

/// A list of batches that stay in memory while the budget allows, and go to disk past that. Disk space comes back
/// when the list is empty. For one thread.
class BatchStore {
 public:
  explicit BatchStore(MemoryBudget& budget) : budget_(budget), reservation_(budget) {}

  bool empty() const { return entries_.empty(); }
  /// The number of batches.
  std::size_t size() const { return entries_.size(); }
  std::size_t rows() const { return rows_; }

  /// Ignores a batch without rows.
  void add(const Batch& batch);
  /// May be asked for any number of times.
  Batch at(std::size_t index) const;
  /// Removes the oldest batch and returns it.
  std::optional<Batch> take();
  void clear();

 private:
  struct Entry {
    Batch batch;  ///< Empty if spilled.
    std::size_t reserved = 0;
    SpillFile::Ticket ticket;
  };
  void drop_oldest();

  MemoryBudget& budget_;
  Reservation reservation_;
  std::optional<SpillFile> file_;
  std::deque<Entry> entries_;
  std::size_t rows_ = 0;
};

}
