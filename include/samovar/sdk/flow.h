#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "samovar/trans.h"

namespace SAMOVAR_API samovar {

/// The running transformation, as one step copy sees it. Most steps never need it.
class Flow {
 public:
  virtual ~Flow() = default;

  virtual Engine& engine() = 0;
  virtual const TransMeta& meta() const = 0;
  virtual const std::vector<std::string>& arguments() const = 0;
  /// Milliseconds since 1970.
  virtual std::int64_t start_time() const = 0;
  virtual std::vector<StepStatus> status() const = 0;

  virtual const Result& previous_result() const = 0;
  /// A batch without rows still marks the result's rows as set.
  virtual void add_result_rows(const Batch& batch) = 0;
  /// Fills in the origin and the time if they are unset.
  virtual void add_result_file(ResultFile file) = 0;

  /// The run's one object under that key, made from `arguments` by whoever asks first. It lives until the run has
  /// ended, and does its own locking. Start the key with the step type, so that it names one class.
  template <class Shared, class... Args>
  std::shared_ptr<Shared> shared(const std::string& key, Args&&... arguments) {
    return std::static_pointer_cast<Shared>(
        shared_object(key, [&] { return std::make_shared<Shared>(std::forward<Args>(arguments)...); }));
  }

  /// Runs once every step has ended, before output files become final. If it throws, the run fails.
  virtual void at_end(std::function<void(bool success)> action) = 0;

  /// Blocks until that copy of the step has ended. A deadlock through this wait is seen, as one through row sets is.
  virtual void wait_for_step(const std::string& step, std::size_t copy) = 0;

  /// Stops the sources and lets the rows under way finish. The run succeeds.
  virtual void stop_sources() = 0;
  /// Stops every step but this one and those after it, which finish the rows they were sent. The run succeeds.
  virtual void stop_without_error() = 0;

 protected:
  virtual std::shared_ptr<void> shared_object(const std::string& key,
                                              const std::function<std::shared_ptr<void>()>& make) = 0;
};

}
