#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "samovar/trans.h"

namespace SAMOVAR_API samovar {

class Input;
class Output;

/// The running transformation, as one step copy sees it. Most steps never need it.
class Flow {
 public:
  virtual ~Flow() = default;

  virtual const TransMeta& meta() const = 0;
  virtual std::vector<StepStatus> status() const = 0;

  /// A batch without rows still marks the result's rows as set.
  virtual void add_result_rows(const Batch& batch) = 0;
  /// Fills in the origin and the time if they are unset.
  virtual void add_result_file(ResultFile file) = 0;

  /// Runs once every step has ended, before output files become final. If it throws, the run fails.
  virtual void at_end(std::function<void(bool success)> action) = 0;

  /// Blocks until that copy of the step has ended. A deadlock through this wait is seen, as one through row sets is.
  virtual void wait_for_step(const std::string& step, std::size_t copy) = 0;

  /// Stops the sources and lets the rows under way finish. The run succeeds.
  virtual void stop_sources() = 0;
  /// Stops every step but this one and those after it, which finish the rows they were sent. The run succeeds.
  virtual void stop_without_error() = 0;

  // For a sub-transformation that runs alongside this one and exchanges rows with it, as a mapping does.

  /// Makes the step's one child, for the step to set up and start. Its output files are kept or undone with this run's,
  /// a deadlock through both runs is seen, its failure is this step's, and it stops with this step.
  virtual Trans& embed(const TransMeta& child) = 0;
  /// Blocks until the child has ended.
  virtual void wait_for_child() = 0;
  /// Between the child's `prepare` and `start`: gives an output of this step to copy 0 of one of the child's, so that a
  /// row listener there may put rows on it.
  virtual void lend(Output& output, const std::string& step) = 0;
  /// In a step of the embedded child, on its own thread: takes over an end of the embedding step's hops, which that
  /// step must not use again. It is closed when this step ends.
  virtual void adopt(Input& input) = 0;
  virtual void adopt(Output& output) = 0;
};

}
