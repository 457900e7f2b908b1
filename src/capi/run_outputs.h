#pragma once

#include <condition_variable>
#include <deque>
#include <list>
#include <mutex>

#include "samovar/arrow_abi.h"
#include "samovar/sdk/spill.h"
#include "samovar/trans.h"

namespace samovar {

/// What a C caller waits for in one run: the rows of its output streams, and its end. A step waits for a reader that is
/// behind, unless the caller itself is waiting for the run: then the rows go to disk, so no order of reading can hang.
class RunOutputs : public std::enable_shared_from_this<RunOutputs> {
 public:
  enum class Phase { New, Running, Stopping, Ended };

  /// Before the run starts.
  void add_stream(Trans& trans, const std::string& step, ArrowArrayStream& out);

  Phase phase();
  void advance(Phase phase, std::optional<Error> failure = {});
  /// Waits for the end, and throws the run's failure.
  void wait();

 private:
  struct Waiting {
    Batch batch;
    std::optional<SpillFile::Ticket> ticket;
  };
  struct Queue {
    Layout layout;
    std::deque<Waiting> rows;
    bool is_released = false;
  };
  class Stream;

  void put(Queue& queue, const Batch& batch);
  /// As the caller. Throws if the run has not been started.
  void wait_until(std::unique_lock<std::mutex>& lock, const std::function<bool()>& is_ready);

  std::mutex mutex_;
  std::condition_variable changed_;
  Phase phase_ = Phase::New;
  std::optional<Error> failure_;
  /// For each caller that waits, whether its wait is over.
  std::list<const std::function<bool()>*> waits_;
  std::list<Queue> queues_;
  /// Not the run's, since streams may outlive the run.
  std::optional<MemoryBudget> budget_;
  std::optional<SpillFile> spill_;
};

}
