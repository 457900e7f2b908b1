#pragma once

#include <cstdint>

#include "automation/repository.h"
#include "automation/server/children.h"
#include "automation/server/descriptor.h"

namespace samovar::automation {

/// A server's jobs are killed after this many heartbeats that did not reach the repository...
inline constexpr int heartbeats_until_stop = 3;
/// ...so that they are certainly gone when, after this many, the others mark them failed.
inline constexpr int heartbeats_until_down = 6;

/// This server among the others: its row in ETL_Server, news of their changes, heartbeats and the choice of a primary.
/// With SQLite it is alone, and sends no heartbeats.
class Cluster {
 public:
  /// Throws if a server of this name is connected.
  Cluster(Repository& repository, Guardian& guardian);

  /// Readable when there may be news.
  int descriptor() const;
  /// Whether someone else may have changed the repository since the last call. Throws if the connection is lost.
  bool take_news();
  /// By real time, whatever the settings' clock says.
  std::int64_t millis_until_heartbeat() const;
  /// Sends a heartbeat if one is due, and marks silent servers down. Throws if this one has been marked down.
  void work();
  bool is_primary() const { return is_primary_; }
  /// For an orderly stop.
  void leave();

 private:
  void mark_down(const std::string& server);
  void elect();

  Repository& repository_;
  Database& database_;
  const Settings& settings_;
  Guardian& guardian_;
  Descriptor wake_events_;
  std::int64_t next_heartbeat_ = 0;
  bool is_primary_ = false;
};

}
