#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "samovar/batch.h"
#include "samovar/log.h"
#include "trans/wait_graph.h"

namespace samovar {

class MemoryBudget;

/// The bounded queue of batches from one step copy to another. The layout travels ahead of the rows.
class RowSet {
 public:
  /// It takes another batch while it holds fewer than `max_rows` rows and a bounded number of bytes.
  RowSet(Waiter& producer, Waiter& consumer, std::size_t max_rows, MemoryBudget& budget, const Log& log);
  ~RowSet();

  std::int64_t rows_put() const { return rows_put_; }
  Waiter& producer() const { return *producer_; }
  /// Another thread takes over an end. The one that had it must not use it again.
  void set_producer(Waiter& producer);
  void set_consumer(Waiter& consumer);

  // For the producer.

  /// Only the first announcement counts.
  void announce(const Layout& layout);
  /// Blocks while the row set is full. `bytes` is the batch's memory.
  void put(const Batch& batch, std::size_t bytes);
  void close();

  // For the consumer.

  /// Null until it is announced. A producer that ends without announcing gives one without fields.
  Layout layout() const { return is_announced_ ? layout_ : nullptr; }
  bool has_batch() const { return entries_ > 0; }
  bool has_room() const;
  bool is_drained() const { return is_closed_ && entries_ == 0; }
  /// Requires `has_batch`.
  Batch take();
  /// The consumer wants no more: what it is sent is dropped.
  void abandon();

 private:
  struct Queue;

  std::atomic<Waiter*> producer_;
  std::atomic<Waiter*> consumer_;
  std::size_t max_rows_;
  std::size_t max_bytes_;
  MemoryBudget& budget_;
  const Log& log_;
  std::unique_ptr<Queue> queue_;
  Layout layout_;
  std::atomic<std::int64_t> rows_put_{0};
  std::atomic<std::size_t> entries_{0};
  std::atomic<std::size_t> rows_{0};  ///< In memory, as are the bytes.
  std::atomic<std::size_t> bytes_{0};
  std::atomic<bool> is_announced_{false};
  std::atomic<bool> is_closed_{false};
  std::atomic<bool> is_abandoned_{false};
  std::atomic<bool> may_overflow_{false};
};

}
