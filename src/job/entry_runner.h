#pragma once

#include <vector>

#include "base/stop_signal.h"
#include "samovar/job.h"
#include "samovar/sdk/entry.h"
#include "samovar/sdk/log_tables.h"

namespace samovar {

class Trail;

/// The trail of the strand that runs this entry; null without a checkpoint.
Trail* trail_of(EntryContext& context);

struct LoadedEntry {
  const EntryType* type = nullptr;
  std::shared_ptr<const void> settings;
};

/// Throws if the type or one of its options is unsupported or invalid.
LoadedEntry load_entry(const EntryMeta& entry, Registry& registry);

/// Runs single entries of one job, from any of its threads.
class EntryRunner {
 public:
  /// Loads the options of every entry that can be reached. Throws the first failure, and logs the others.
  EntryRunner(Job& job, StopSignal& stop);

  /// Writes the first row of the job's log table, if it has one.
  void begin_log() { run_log_ = begin_run_log(job_); }
  void finish_log(const Result& result) const {
    if (run_log_) run_log_->finish(result, {});
  }

  Job& job() const { return job_; }
  const EntryMeta& meta(std::size_t entry) const { return job_.meta().entries()[entry]; }
  const EntryTraits& traits(std::size_t entry) const { return loaded_[entry].type->traits; }
  bool is_stopped() const { return stop_.is_raised(); }

  enum class Outcome { Done, CutShort, EndsJob };
  /// A failure is logged and goes into the result.
  Outcome run(std::size_t entry, Result& result, Trail* trail) const;

 private:
  Job& job_;
  StopSignal& stop_;
  std::vector<LoadedEntry> loaded_;
  std::unique_ptr<RunLog> run_log_;
};

}
