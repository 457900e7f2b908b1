#include "trans/row_set.h"

// ThreadSanitizer does not model the queue's fences: see tests/tsan.supp.
#ifdef __SANITIZE_THREAD__
#pragma GCC diagnostic ignored "-Wtsan"
#endif
#include <concurrentqueue.h>

#include <algorithm>

#include "samovar/sdk/spill.h"

namespace samovar {
namespace {

struct Entry {
  Batch batch;
  std::size_t bytes = 0;
  std::unique_ptr<SpillFile::Ticket> ticket;  ///< Instead of the batch, if that went to disk.
};

/// A row set holds a few batches and has one producer, so the queue's tables can be small.
struct QueueTraits : moodycamel::ConcurrentQueueDefaultTraits {
  static constexpr std::size_t BLOCK_SIZE = 4;                           // NOLINT(readability-identifier-naming)
  static constexpr std::size_t EXPLICIT_INITIAL_INDEX_SIZE = 4;          // NOLINT(readability-identifier-naming)
  static constexpr std::size_t INITIAL_IMPLICIT_PRODUCER_HASH_SIZE = 0;  // NOLINT(readability-identifier-naming)
};

}

struct RowSet::Queue {
  moodycamel::ConcurrentQueue<Entry, QueueTraits> entries{0};
  moodycamel::ProducerToken token{entries};
  std::optional<SpillFile> overflow;
};

RowSet::RowSet(Waiter& producer, Waiter& consumer, std::size_t max_rows, MemoryBudget& budget, const Log& log)
    : producer_(&producer),
      consumer_(&consumer),
      max_rows_(max_rows),
      max_bytes_(std::clamp<std::size_t>(budget.limit() / 64, 1, std::size_t{6} << 20)),
      budget_(budget),
      log_(log),
      queue_(std::make_unique<Queue>()) {}

RowSet::~RowSet() = default;

// The other end may be asleep in the belief that it waits for the former owner.
void RowSet::set_producer(Waiter& producer) {
  producer_ = &producer;
  consumer_.load()->wake();
}

void RowSet::set_consumer(Waiter& consumer) {
  consumer_ = &consumer;
  producer().wake();
}

void RowSet::announce(const Layout& layout) {
  if (is_announced_) return;
  layout_ = layout;
  is_announced_ = true;
  consumer_.load()->wake();
}

bool RowSet::has_room() const { return rows_ < max_rows_ && (bytes_ < max_bytes_ || entries_ < 2); }

void RowSet::put(const Batch& batch, std::size_t bytes) {
  const auto can_go_on = [this] { return has_room() || may_overflow_ || is_abandoned_; };
  while (!can_go_on()) {
    Waiter* consumer = consumer_;
    producer().sleep_unless([&] { return can_go_on() || consumer_ != consumer; }, {{consumer}, &may_overflow_});
  }
  rows_put_ += static_cast<std::int64_t>(batch.rows());
  if (is_abandoned_) return;

  Entry entry;
  if (may_overflow_ && !has_room()) {
    if (!queue_->overflow) {
      queue_->overflow.emplace(budget_);
      log_.print(LogLevel::Basic,
                 "The hop from {} to {} is full while its target waits for other rows: spilling it to disk",
                 producer().name(), consumer_.load()->name());
    }
    entry.ticket = std::make_unique<SpillFile::Ticket>(queue_->overflow->write(batch));
  } else {
    entry.batch = batch;
    entry.bytes = bytes;
    rows_ += batch.rows();
    bytes_ += bytes;
  }
  if (!queue_->entries.enqueue(queue_->token, std::move(entry))) throw std::bad_alloc();
  ++entries_;
  consumer_.load()->wake();
}

void RowSet::close() {
  if (!is_announced_) announce(make_layout({}));
  is_closed_ = true;
  consumer_.load()->wake();
}

Batch RowSet::take() {
  Entry entry;
  queue_->entries.try_dequeue_from_producer(queue_->token, entry);
  may_overflow_ = false;  // the consumer moves again, so back-pressure can return
  rows_ -= entry.batch.rows();
  bytes_ -= entry.bytes;
  --entries_;
  producer().wake();
  if (!entry.ticket) return std::move(entry.batch);
  return queue_->overflow->read(*entry.ticket);
}

void RowSet::abandon() {
  is_abandoned_ = true;
  producer().wake();
}

}
