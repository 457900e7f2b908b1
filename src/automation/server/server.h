#pragma once

#include <functional>
#include <memory>
#include <string>

#include "automation/settings.h"

namespace samovar::automation {

/// One scheduler server: receive, dispatch, triggers, messages and housekeeping. It sleeps until the kernel, the
/// repository or the clock has news. `run` and `turn` belong to one thread, which must outlive the jobs.
class Server {
 public:
  /// Gets each line of the service log, from any thread.
  using Reporter = std::function<void(const std::string& line)>;

  /// Takes the site's lock, connects, and brings folders and repository into agreement after a crash. Throws if it
  /// cannot.
  explicit Server(Settings settings, Reporter reporter = {});
  /// Kills the jobs that are still running; the next start marks them failed.
  ~Server();

  /// Works until `stop`. After losing the repository it kills its jobs, and keeps trying to connect again.
  void run();
  /// From any thread: starts no more jobs, and lets `run` return when those that are running have ended.
  void stop();

  /// One round, for a host with a loop or a clock of its own: waits at most that long for news, then does what is due.
  /// Returns whether jobs are running or more work is due at once.
  bool turn(int patience_millis);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}
