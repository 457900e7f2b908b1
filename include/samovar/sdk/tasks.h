#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>

#include "samovar/api.h"

namespace SAMOVAR_API samovar {

/// Work handed to the pool. Destroying it cancels the work if it has not begun, and otherwise waits for it.
class Task {
 public:
  Task(Task&&) noexcept = default;
  Task& operator=(Task&&) = delete;
  ~Task();

  bool is_done() const;
  /// Does the work on this thread if no worker has begun it, and says whether it did.
  bool try_run();
  /// `try_run`, else waits. Rethrows what the work threw.
  void join();

 private:
  friend class TaskPool;
  struct State;
  explicit Task(std::shared_ptr<State> state) : state_(std::move(state)) {}
  std::shared_ptr<State> state_;
};

/// An engine's worker threads, started on first need. A task only computes or uses local files: it never waits for a
/// row set or another step, and never touches Streams.
class TaskPool {
 public:
  explicit TaskPool(std::size_t parallelism);
  ~TaskPool();

  /// How many cores the process may use.
  std::size_t parallelism() const;
  Task spawn(std::function<void()> work);
  /// Calls `work` for 0 to count - 1, on this thread and on the workers, and returns when all calls have.
  void for_each(std::size_t count, const std::function<void(std::size_t)>& work);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Spreads work over the pool and gives the results back in the order of submission. For one thread. As a member,
/// declare it after what its tasks use, so that it is destroyed first.
template <class Outcome>
class OrderedTasks {
 public:
  explicit OrderedTasks(TaskPool& pool) : pool_(pool) {}

  bool empty() const { return slots_.empty(); }
  std::size_t size() const { return slots_.size(); }
  /// Enough is under way to keep the cores busy: take a result before submitting more.
  bool is_full() const { return slots_.size() > pool_.parallelism(); }
  bool has_result() const { return !empty() && slots_.front().task->is_done(); }

  template <class Work>
  void submit(Work work) {
    Slot& slot = slots_.emplace_back();
    slot.task.emplace(pool_.spawn([&slot, work = std::move(work)]() mutable { slot.outcome.emplace(work()); }));
  }

  /// The oldest result, or what its work threw. Until it is ready, this thread does work that no worker has begun.
  Outcome take() {
    for (Slot& slot : slots_) {
      if (has_result()) break;
      slot.task->try_run();
    }
    slots_.front().task->join();
    Outcome outcome = std::move(*slots_.front().outcome);
    slots_.pop_front();
    return outcome;
  }

 private:
  struct Slot {
    std::optional<Outcome> outcome;
    std::optional<Task> task;
  };

  TaskPool& pool_;
  std::deque<Slot> slots_;
};

}
