#pragma once

#include <thread>

#include "base/activity_board.h"
#include "samovar/sdk/files.h"
#include "samovar/sdk/flow.h"
#include "trans/step_streams.h"

namespace samovar {

class Run;

/// One copy of a step in a run: its thread, and the context that its Step object sees.
class StepCopy final : public StepContext, public Flow, public ActivityBoard {
 public:
  /// `explains_failure`: only error hops feed it, so it goes on after a failure and its files stay.
  StepCopy(Run& run, const StepPlan& plan, std::size_t copy, bool explains_failure);
  ~StepCopy() override;

  const StepPlan& plan() const { return plan_; }
  StepStreams& streams() { return streams_; }
  Run& run() { return run_; }
  Port& port() { return port_; }
  bool explains_failure() const { return explains_failure_; }

  /// Makes the Step object and opens it.
  void open();
  void start();
  /// Waits for the thread, or ends a copy that was never started.
  void join();
  bool is_finished() const { return is_finished_; }
  StepStatus own_status() const;
  /// Fails the run in this copy's name.
  void report(const Error& error);

  const std::string& name() const override { return plan_.name(); }
  const Log& log() const override { return log_; }
  const Variables& variables() const override { return variables_; }
  const Conventions& conventions() const override;
  Execution& execution() const override;
  Files& files() override { return files_; }
  TaskPool& pool() override;
  void check_stop() const override { port_.stop.check(); }
  void sleep(std::chrono::nanoseconds time) override;
  std::shared_ptr<void> on_stop(std::function<void()> cancel) override { return port_.stop.on_stop(std::move(cancel)); }

  std::size_t copy() const override { return copy_; }
  std::size_t copies() const override { return plan_.copies; }
  const std::string& partition_id() const override { return partition_id_; }
  bool has_input() const override { return streams_.has_input(); }
  bool has_error_hop() const override { return plan_.error_handling != nullptr; }
  std::size_t batch_rows() const override;
  MemoryBudget& memory() override;
  Flow& flow() override { return *this; }
  void count(Counter counter, std::int64_t rows) override;
  void set_progress(double fraction) override { progress_ = fraction; }

  const TransMeta& meta() const override;
  std::vector<StepStatus> status() const override;
  void add_result_rows(const Batch& batch) override;
  void add_result_file(ResultFile file) override;
  void at_end(std::function<void(bool success)> action) override;
  void wait_for_step(const std::string& step, std::size_t copy) override;
  void stop_sources() override;
  void stop_without_error() override;
  Trans& embed(const TransMeta& child) override;
  void wait_for_child() override;
  void lend(Output& output, const std::string& step) override;
  void adopt(Input& input) override { streams_.adopt(input); }
  void adopt(Output& output) override { streams_.adopt(output); }

 private:
  void execute();
  void bind_and_run();
  void finish();
  void wait_for_copy(StepCopy& other);

  Run& run_;
  const StepPlan& plan_;
  std::size_t copy_;
  bool explains_failure_;
  std::string partition_id_;
  Log log_;
  Variables variables_;
  Port port_;
  LiveCounters counters_;
  Files files_;
  StepStreams streams_;
  /// Kept until the run is destroyed: the hops that it adopted point to its threads' waiters.
  std::unique_ptr<Trans> child_;
  std::unique_ptr<Step> step_;
  std::thread thread_;

  std::atomic<double> progress_{-1};
  std::atomic<std::chrono::steady_clock::time_point> started_{};
  std::atomic<std::chrono::steady_clock::time_point> ended_{};
  std::atomic<bool> is_finished_{false};
  std::mutex watchers_mutex_;
  std::vector<Waiter*> watchers_;  ///< Woken when this copy has finished.
};

}
