#pragma once

#include <functional>
#include <thread>

namespace samovar::cli {

/// The process-wide settings that a library must leave to its program. Call it first in `main`.
void prepare_process();

/// While it lives, SIGINT, SIGTERM and SIGHUP call `stop` on a thread of its own, and a second signal ends the process.
/// There is one at a time.
class StopOnSignal {
 public:
  explicit StopOnSignal(std::function<void(int signal)> stop);
  StopOnSignal(const StopOnSignal&) = delete;
  StopOnSignal& operator=(const StopOnSignal&) = delete;
  ~StopOnSignal();

 private:
  std::thread watcher_;
};

/// 128 plus the number of the signal that asked for a stop, as a shell reports it, else `otherwise`.
int signal_exit_code(int otherwise);

}
