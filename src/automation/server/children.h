#pragma once

#include <sys/types.h>

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "automation/server/descriptor.h"

namespace samovar::automation {

struct Launch {
  /// The first is the program, as a path or a name in PATH. No shell reads them.
  std::vector<std::string> arguments{};
  /// NAME=value
  std::vector<std::string> environment{};
  std::string folder{};
  /// Gets stdout and stderr.
  std::string log_file{};
};

/// Kills the server's scripts, with all that they started, when the server dies in any way or stops showing signs of
/// life. It is a small process of its own, and holds the site's lock until it has done so: a restarted server, or
/// another that takes over, never meets a job that is still running.
class Guardian {
 public:
  /// `patience_millis` is how long it waits for `reassure`, or -1.
  Guardian(std::size_t slots, int lock, int patience_millis);
  Guardian(const Guardian&) = delete;
  Guardian& operator=(const Guardian&) = delete;
  ~Guardian();

  void reassure();
  /// A place for the id of a process group, in memory that the guardian shares.
  std::atomic<pid_t>& free_slot();

 private:
  std::size_t slot_count_;
  std::atomic<pid_t>* slots_;
  Descriptor lifeline_;
  pid_t process_ = 0;
};

/// A script in a process group of its own. Dropping it while it runs kills the group.
class Child {
 public:
  /// Throws an Io error if the program cannot be started.
  Child(const Launch& launch, Guardian& guardian);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// Readable once it has ended.
  int descriptor() const { return handle_.get(); }
  /// Once it has ended: its exit status, or 128 plus the signal that ended it.
  std::optional<int> exit_code();
  /// To the whole group. When the script ends after this, what is left of the group is killed.
  void signal(int number);

 private:
  void reap();

  std::atomic<pid_t>& slot_;
  pid_t process_ = 0;
  Descriptor handle_;
  bool is_signalled_ = false;
  std::optional<int> exit_code_;
};

}
