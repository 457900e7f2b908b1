#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <list>
#include <memory>
#include <mutex>

#include "samovar/error.h"
#include "samovar/sdk/context.h"

namespace samovar {

/// The stop flag behind a Context. Stopping has two parts, so that a run can raise all its flags under its own lock and
/// call foreign code outside it.
class StopSignal {
 public:
  void raise() { raised_ = true; }
  /// If the flag is raised, wakes a sleeper and calls the cancel actions.
  void notify();
  void lower() { raised_ = false; }

  bool is_raised() const { return raised_; }
  void check() const {
    if (raised_) throw Interrupted{};
  }
  void sleep(std::chrono::nanoseconds time);
  std::shared_ptr<void> on_stop(std::function<void()> cancel);

 private:
  std::atomic<bool> raised_{false};
  std::mutex mutex_;
  std::condition_variable wakeup_;
  std::list<std::function<void()>> cancels_;
};

/// For a run that has failed already, so that it has no use for another failure from the host's sink.
void log_failure(const Log& log, std::string_view message) noexcept;

/// The exception in flight as an Error of that step or job entry. Call it in a catch block.
Error current_error(const std::string& step);

}
