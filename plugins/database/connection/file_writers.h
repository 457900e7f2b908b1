#pragma once

#include <atomic>
#include <mutex>
#include <vector>

namespace samovar::database {

class Session;

/// SQLite lets one transaction write at a time, so a step that waits for rows with its transaction open would hold up
/// the step that is to bring them. This lists the sessions of one run and file that may be committed early instead.
class FileWriters {
 public:
  void add(Session& session);
  void remove(Session& session);
  /// For a session that waits for the lock: commits the others, where they are between two calls.
  void make_way(const Session& waiting);

 private:
  std::mutex mutex_;
  std::vector<Session*> sessions_;
  std::atomic<bool> making_way_ = false;  ///< A commit can wait for a lock too.
};

}
