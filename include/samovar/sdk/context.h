#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "samovar/log.h"
#include "samovar/sdk/conventions.h"
#include "samovar/sdk/options.h"

namespace SAMOVAR_API samovar {

class Execution;     // execution.h
class Files;         // sdk/files.h
class Flow;          // sdk/flow.h
class MemoryBudget;  // sdk/spill.h
class TaskPool;      // sdk/tasks.h

/// Unwinds a step or job entry when its run stops. It is not a std::exception, and must never be swallowed.
struct Interrupted {};

/// What a step copy or a job entry gets from its run. It outlives the step or entry.
class Context {
 public:
  virtual ~Context() = default;

  virtual const std::string& name() const = 0;
  virtual const Log& log() const = 0;
  virtual const Variables& variables() const = 0;
  virtual const Conventions& conventions() const = 0;
  /// The run that this step or entry belongs to.
  virtual Execution& execution() const = 0;
  virtual Files& files() = 0;
  virtual TaskPool& pool() = 0;

  std::string expand(const VarText& text) const { return variables().expand(text.raw); }
  /// `fallback` if the expanded text is empty. Throws an error that names `what` if it is not a whole number.
  std::int64_t expand_integer(const VarText& text, std::string_view what, std::int64_t fallback) const;

  /// Throws Interrupted if the run is stopping. Work with side effects calls it for each row, and long work now and
  /// then. It is cheap, and pool tasks may call it.
  virtual void check_stop() const = 0;
  /// Ends early by throwing Interrupted.
  virtual void sleep(std::chrono::nanoseconds time) = 0;
  /// Until the returned token is dropped, a stop calls `cancel` on the stopping thread, or here if the run is already
  /// stopping. It should break a blocking call (kill a child, cancel a statement), and must not throw.
  [[nodiscard]] virtual std::shared_ptr<void> on_stop(std::function<void()> cancel) = 0;
};

/// The counters that a step adds to. The engine counts rows read, written and rejected.
enum class Counter { Input, Output, Updated, Deleted };

class StepContext : public Context {
 public:
  virtual std::size_t copy() const = 0;
  virtual std::size_t copies() const = 0;
  /// Empty unless the step is partitioned.
  virtual const std::string& partition_id() const = 0;
  /// Whether a hop other than an info stream leads here.
  virtual bool has_input() const = 0;
  virtual bool has_error_hop() const = 0;
  /// How many rows a batch should have at most.
  virtual std::size_t batch_rows() const = 0;

  virtual MemoryBudget& memory() = 0;
  virtual Flow& flow() = 0;

  virtual void count(Counter counter, std::int64_t rows) = 0;
  /// How much of its input a source has read, from 0 to 1.
  virtual void set_progress(double fraction) = 0;
};

}
