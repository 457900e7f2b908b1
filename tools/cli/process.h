#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <thread>

namespace samovar::cli {

/// The process-wide settings that a library must leave to its program. Call it first in `main`.
void prepare_process();

/// While it lives, a thread of its own answers signals. There is one at a time.
class SignalWatch {
 public:
  using Clock = std::chrono::steady_clock;
  struct Actions {
    std::function<void(int signal)> stop;  ///< For SIGINT, SIGTERM and SIGHUP. A second one ends the process.
    std::function<void()> tell{};          ///< For SIGUSR1.
    /// Called at the start, and again at the time that it returns.
    std::function<Clock::time_point()> tick{};
  };

  explicit SignalWatch(Actions actions);
  SignalWatch(const SignalWatch&) = delete;
  SignalWatch& operator=(const SignalWatch&) = delete;
  ~SignalWatch();

 private:
  void watch(const Actions& actions);

  std::atomic<bool> is_ending_{false};
  std::thread watcher_;
};

/// 128 plus the number of the signal that asked for a stop, as a shell reports it, else `otherwise`.
int signal_exit_code(int otherwise);

}
