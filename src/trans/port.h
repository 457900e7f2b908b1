#pragma once

#include <atomic>
#include <cstdint>
#include <functional>

#include "base/stop_signal.h"
#include "samovar/result.h"
#include "trans/wait_graph.h"

namespace samovar {

/// A step copy's counters, which other threads read while it runs.
struct LiveCounters {
  std::atomic<std::int64_t> input{0}, output{0}, read{0}, written{0}, updated{0}, deleted{0}, rejected{0}, errors{0};
  std::atomic<std::int64_t> looked_up{0}, passed_on{0};

  Counters snapshot() const { return {input, output, read, written, updated, deleted, rejected, errors}; }
};

/// What the ends of hops need from the thread that uses them.
struct Port {
  Port(WaitGraph& graph, std::string name) : waiter(graph, std::move(name)) {}

  Waiter waiter;
  StopSignal stop;
  /// Sends on rows that are being collected, so that none is held back during a wait.
  std::function<void()> flush;
};

}
