#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "samovar/engine.h"
#include "samovar/flow_meta.h"
#include "samovar/result.h"

namespace SAMOVAR_API samovar {

struct Conventions;
class MemoryBudget;
class PathResolver;

/// One run of a transformation (Trans) or a job (Job). Set it up, then `run` it, or `start` and `wait`.
class Execution {
 public:
  /// How deep sub-flows may nest.
  static constexpr int max_depth = 100;

  Execution(const Execution&) = delete;
  Execution& operator=(const Execution&) = delete;
  /// Stops the run if it is still going, and waits for it.
  virtual ~Execution();

  // Set-up, before `start`.

  /// They start as a copy of the engine's, or of the parent's. In a running job they may change from any thread.
  Variables& variables();
  /// Returns false, and does nothing, if the file declares no such parameter.
  bool set_parameter(const std::string& name, const std::string& value);
  /// The positional arguments that Get system info reads.
  void set_arguments(std::vector<std::string> arguments);
  void set_previous_result(Result result);
  void set_log(std::shared_ptr<LogSink> sink, LogLevel level);

  /// Logs and throws the failure if the flow cannot begin; nothing has been done then.
  virtual void start() = 0;
  /// Waits for the end. A failure from here on is logged, and is in the result.
  virtual const Result& wait() = 0;
  virtual const Result& run();
  /// Ends the run promptly, as a failure. It may be called from any thread, at any time.
  virtual void stop() = 0;

  // What steps and job entries ask.

  Engine& engine() const;
  const FlowMeta& flow() const;
  /// The run whose step or entry started this one, or null.
  Execution* parent() const;
  Execution& root();
  const Log& log() const;
  const std::vector<std::string>& arguments() const;
  const Result& previous_result() const;
  /// What `set_parameter` was given.
  std::optional<std::string> parameter(const std::string& name) const;

  /// These four are valid once the run has started. Sub-flows share their root's budget.
  const Conventions& conventions() const;
  const PathResolver& paths() const;
  MemoryBudget& memory() const;
  /// Milliseconds since 1970.
  std::int64_t start_time() const;

  /// The run's one object under that key, made from `arguments` by whoever asks first. It lives until the run has
  /// ended, and does its own locking. Start the key with the step or entry type, so that it names one class.
  template <class Shared, class... Args>
  std::shared_ptr<Shared> shared(const std::string& key, Args&&... arguments) {
    return std::static_pointer_cast<Shared>(
        shared_object(key, [&] { return std::make_shared<Shared>(std::forward<Args>(arguments)...); }));
  }

 protected:
  /// A sub-flow takes its parent's variables, arguments and log. Throws past `max_depth`.
  Execution(Engine& engine, Execution* parent, FlowMeta flow);
  /// Turns the parameters into variables, adds the Internal.* ones, and reads the conventions from them.
  void begin();
  /// Drops the shared objects.
  void end();

 private:
  std::shared_ptr<void> shared_object(const std::string& key, const std::function<std::shared_ptr<void>()>& make);

  struct Common;
  std::unique_ptr<Common> common_;
};

}
