#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "samovar/observer.h"

namespace samovar::cli {

/// Knows which flows and entries are running, to tell what a run is waiting for.
class LiveView final : public RunObserver {
 public:
  void flow_begins(Execution& flow) override;
  void flow_ends(Execution& flow, const Result& result) override;
  void entry_begins(const Context& entry) override;
  void entry_ends(const Context& entry, const Result& result) override;

  /// A number that changes whenever a row moves, or a step, entry or flow begins or ends.
  std::int64_t movement();
  /// A line for each running entry, and for each step copy that others wait for or that is at work.
  std::string describe();

 private:
  std::mutex mutex_;
  std::vector<Execution*> flows_;
  std::vector<const Context*> entries_;
  std::int64_t events_ = 0;
};

}
