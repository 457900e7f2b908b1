#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace samovar {

/// The threads that can wait for each other: a run's step copies, and those of its mappings.
struct WaitGraph {
  std::mutex mutex;
  std::uint64_t searches = 0;
};

/// The one place where a step copy's thread sleeps for other steps. A thread that does anything else counts as running,
/// so a slow source is never a deadlock. When a sleeper finds that everyone it depends on sleeps too, it lets one full
/// row set of that knot overflow to disk.
class Waiter {
 public:
  struct Reason {
    std::vector<Waiter*> awaited;               ///< Any of them can end the wait.
    std::atomic<bool>* may_overflow = nullptr;  ///< Set for a wait on a full row set.
    /// A wait that ends by itself is no part of a deadlock.
    std::optional<std::chrono::steady_clock::time_point> until{};
  };

  Waiter(WaitGraph& graph, std::string name) : graph_(graph), name_(std::move(name)) {}

  const std::string& name() const { return name_; }

  /// Sleeps once, unless `is_ready`; the caller loops. Whoever makes `is_ready` true calls `wake` afterwards. Throws
  /// Interrupted after `interrupt`, and an Error for a deadlock that overflowing cannot end.
  void sleep_unless(const std::function<bool()>& is_ready, const Reason& reason);
  void wake();
  void interrupt();

  struct Account {
    std::chrono::nanoseconds starved{}, blocked{};  ///< Blocked is on a full row set.
    std::vector<std::string> awaited{};
  };
  /// How long it has slept, and for whom it does now. From any thread.
  Account account() const;

 private:
  /// Requires the lock. The time from here until the thread has a core again is no wait for other steps.
  void end_sleep();
  /// Everyone whom this waiter depends on, itself included; empty if one of them is awake.
  std::vector<Waiter*> find_knot();
  void untie(const std::vector<Waiter*>& knot);

  WaitGraph& graph_;
  std::string name_;
  std::condition_variable wakeup_;
  std::atomic<bool> asleep_{false};
  std::atomic<bool> interrupted_{false};
  const Reason* reason_ = nullptr;
  std::chrono::steady_clock::time_point asleep_since_;
  Account slept_;
  std::uint64_t last_search_ = 0;
};

}
