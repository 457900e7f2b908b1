#pragma once

#include <memory>
#include <string>

#include "samovar/execution.h"
#include "samovar/job_meta.h"

namespace SAMOVAR_API samovar {

class EntryContext;

/// One run of a job. `start` throws if an entry that can be reached is unsupported or has invalid options.
class Job final : public Execution {
 public:
  Job(Engine& engine, const JobMeta& meta);
  /// A sub-flow. The parent outlives it.
  Job(Execution& parent, const JobMeta& meta);
  /// The sub-flow of a running entry, which has its part in the checkpoint of the entry's job.
  Job(EntryContext& caller, const JobMeta& meta);
  ~Job() override;

  const JobMeta& meta() const;

  /// Records progress in that file before each entry, in sub-jobs too. If the file exists, the run resumes at the entry
  /// and row that failed or was cut short; `start` throws if the job, its parameters or an unfinished sub-job have
  /// changed since. Success removes the file.
  void set_checkpoint(std::string path);

  /// `start` walks the job on a thread of its own, and `run` on the caller's.
  void start() override;
  const Result& wait() override;
  const Result& run() override;
  void stop() override;

 private:
  void prepare();
  void walk();
  void finish();

  struct State;
  std::unique_ptr<State> state_;
};

}
