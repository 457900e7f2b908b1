#pragma once

#include <vector>

#include "base/stop_signal.h"
#include "samovar/job.h"
#include "samovar/sdk/entry.h"

namespace samovar {

/// Runs single entries of one job, from any of its threads.
class EntryRunner {
 public:
  /// Loads the options of every entry that can be reached. Throws the first failure, and logs the others.
  EntryRunner(Job& job, StopSignal& stop);

  Job& job() const { return job_; }
  const EntryMeta& meta(std::size_t entry) const { return job_.meta().entries()[entry]; }
  const EntryTraits& traits(std::size_t entry) const { return loaded_[entry].type->traits; }
  bool is_stopped() const { return stop_.is_raised(); }

  enum class Outcome { Done, CutShort, EndsJob };
  /// A failure is logged and goes into the result.
  Outcome run(std::size_t entry, Result& result) const;

 private:
  struct Loaded {
    const EntryType* type = nullptr;
    std::shared_ptr<const void> settings;
  };

  Job& job_;
  StopSignal& stop_;
  std::vector<Loaded> loaded_;
};

}
