#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

#include "samovar/batch.h"

namespace SAMOVAR_API samovar {

/// A run's memory budget. Steps that retain rows hold a Reservation on it, and spill when that cannot grow. Nobody ever
/// waits for memory.
class MemoryBudget {
 public:
  MemoryBudget(std::size_t limit, std::string spill_directory);

  std::size_t limit() const { return limit_; }
  std::size_t peak() const { return peak_; }
  std::uint64_t spilled_bytes() const { return spilled_; }

 private:
  friend class Reservation;
  friend class SpillFile;

  std::size_t limit_;
  std::string spill_directory_;
  std::atomic<std::size_t> used_{0};
  std::atomic<std::size_t> peak_{0};
  std::atomic<std::uint64_t> spilled_{0};
};

/// One holder's share of the budget, given back on destruction. For one thread.
class Reservation {
 public:
  explicit Reservation(MemoryBudget& budget) : budget_(budget) {}
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation() { resize(0); }

  std::size_t size() const { return size_; }
  /// False, with no change, means it is time to spill. A sixteenth of the budget is granted whatever others hold, so
  /// that a step which comes late does not spill row by row.
  bool try_resize(std::size_t bytes);
  bool try_grow(std::size_t bytes) { return try_resize(size_ + bytes); }
  /// Whatever the limit: for giving memory back, and for the least that a step needs to go on.
  void resize(std::size_t bytes);

 private:
  MemoryBudget& budget_;
  std::size_t size_ = 0;
};

/// Batches put aside on disk. The file has no name, so only this process can read it and it vanishes however the
/// process ends. Any number of threads may write and read at once.
class SpillFile {
 public:
  /// Finds one batch again.
  struct Ticket {
    Layout layout;
    std::vector<Column> lazy_columns;  ///< Without rows; empty if no column was lazy.
    std::uint64_t offset = 0;
    std::size_t bytes = 0;
    std::size_t rows = 0;
  };

  explicit SpillFile(MemoryBudget& budget);
  SpillFile(const SpillFile&) = delete;
  SpillFile& operator=(const SpillFile&) = delete;
  ~SpillFile();

  Ticket write(const Batch& batch);
  /// The batch comes back in one buffer of `ticket.bytes`. It may be read again.
  Batch read(const Ticket& ticket) const;

 private:
  MemoryBudget& budget_;
  int descriptor_;
  std::atomic<std::uint64_t> end_{0};
};

}
