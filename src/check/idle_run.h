#pragma once

#include <optional>

#include "samovar/execution.h"
#include "samovar/sdk/context.h"
#include "samovar/sdk/files.h"
#include "samovar/sdk/flow.h"

namespace samovar {

/// What steps and connections see of a flow that is being checked. It never starts.
class IdleRun final : public Execution {
 public:
  /// Variables whose values only a run would know are left unset, so that they show in whatever depends on them.
  IdleRun(Engine& engine, const FlowMeta& flow, const Variables& inherited);

  /// Takes any drive letter, so that a missing path map hides no other problem.
  const PathResolver& lenient_paths() const { return lenient_paths_.value(); }

  void start() override;
  const Result& wait() override;
  void stop() override {}

 private:
  std::optional<PathResolver> lenient_paths_;
};

/// The context of a step's first copy, or of a job entry. What only a running step may ask for throws.
class IdleContext final : public StepContext, private Flow {
 public:
  struct Wiring {
    const TransMeta* trans = nullptr;
    std::size_t copies = 1;
    std::string partition_id{};
    bool has_input = false;
    bool has_error_hop = false;
  };

  IdleContext(IdleRun& run, std::string name, Wiring wiring);

  const std::string& name() const override { return name_; }
  const Log& log() const override { return silent_; }
  const Variables& variables() const override { return run_.variables(); }
  const Conventions& conventions() const override { return run_.conventions(); }
  Execution& execution() const override { return run_; }
  Files& files() override { return files_; }
  TaskPool& pool() override { return run_.engine().pool(); }
  void check_stop() const override {}
  void sleep(std::chrono::nanoseconds time) override;
  std::shared_ptr<void> on_stop(std::function<void()> /*cancel*/) override { return {}; }

  std::size_t copy() const override { return 0; }
  std::size_t copies() const override { return wiring_.copies; }
  const std::string& partition_id() const override { return wiring_.partition_id; }
  bool has_input() const override { return wiring_.has_input; }
  bool has_error_hop() const override { return wiring_.has_error_hop; }
  std::size_t batch_rows() const override { return run_.engine().options().batch_rows; }
  MemoryBudget& memory() override { return run_.memory(); }
  Flow& flow() override { return *this; }
  void count(Counter /*counter*/, std::int64_t /*rows*/) override {}
  void set_progress(double /*fraction*/) override {}

 private:
  const TransMeta& meta() const override { return *wiring_.trans; }
  std::vector<StepStatus> status() const override;
  void add_result_rows(const Batch& batch) override;
  void add_result_file(ResultFile file) override;
  void at_end(std::function<void(bool)> /*action*/) override {}
  void wait_for_step(const std::string& step, std::size_t copy) override;
  void stop_sources() override;
  void stop_without_error() override;
  Trans& embed(const TransMeta& child) override;
  void wait_for_child() override;
  void lend(Output& output, const std::string& step) override;
  void adopt(Input& input) override;
  void adopt(Output& output) override;

  IdleRun& run_;
  std::string name_;
  Wiring wiring_;
  Log silent_;
  Files files_;
};

}
