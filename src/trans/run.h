#pragma once

#include <deque>
#include <map>
#include <set>

#include "meta/flow_variables.h"
#include "samovar/sdk/spill.h"
#include "trans/step_copy.h"

namespace samovar {

inline std::int64_t milliseconds_now() {
  using namespace std::chrono;
  return duration_cast<milliseconds>(system_clock::now().time_since_epoch()).count();
}

/// What the host sets before a run is prepared.
struct RunSetup {
  Variables variables;
  ParameterValues parameters;
  Log log;
  std::vector<Listeners> listeners;  ///< By step.
  std::vector<std::string> arguments{};
  Result previous_result{};
  bool safe_mode = false;
};

/// What all the steps of a run draw on.
struct RunResources {
  RunResources(const Engine& engine, const Variables& variables);

  PathResolver paths;
  MemoryBudget budget;
  OutputJournal journal;
  WaitGraph wait_graph;
};

/// The life of one run of a transformation: it wires and starts the step copies, decides who stops when, and settles
/// the result. Trans is its public face.
class Run {
 public:
  Run(Engine& host, TransMeta trans);
  ~Run();

  Engine& engine;
  const TransMeta meta;
  RunSetup setup;

  void prepare();
  void start();
  bool wait_until(std::chrono::steady_clock::time_point deadline);
  const Result& wait();
  void stop();
  std::vector<StepStatus> status() const;

  // For the step copies.

  RunResources& resources() { return *resources_; }
  const Conventions& conventions() const { return *conventions_; }
  std::int64_t start_time() const { return start_time_; }
  StepCopy& find_copy(const std::string& step, std::size_t copy);
  void add_result_rows(const Batch& batch);
  void add_result_file(ResultFile file);
  void at_end(std::function<void(bool success)> action);
  std::shared_ptr<void> shared_object(const std::string& key, const std::function<std::shared_ptr<void>()>& make);

  /// Logs the error and stops the run. False if it is only an echo: `copy` had been stopped by an earlier failure.
  bool fail(const Error& error, StepCopy* copy);
  void stop_sources();
  void stop_without_error(const StepCopy& aborter);
  /// Whether a copy that has stopped running may flush and publish. If so, its stop is lifted for that.
  bool may_close(StepCopy& copy);
  void copy_finished();

 private:
  enum class Phase { New, Prepared, Started, Ended };

  void plan();
  void wire();
  /// Raises all flags under the lock before any copy can end, so that none takes a stop for the end of its input.
  /// Gently means not in the middle of a wait for a row set.
  void stop_where(const std::function<bool(StepCopy&)>& is_stopped, bool gently = false);
  void settle();

  Phase phase_ = Phase::New;
  std::int64_t start_time_ = 0;
  std::shared_ptr<RunResources> resources_;
  std::optional<Conventions> conventions_;
  std::map<std::size_t, StepPlan> plans_;
  std::deque<RowSet> row_sets_;

  std::recursive_mutex shared_mutex_;
  std::map<std::string, std::shared_ptr<void>> shared_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::unique_ptr<StepCopy>> copies_;  ///< Set once, in `prepare`.
  std::size_t running_ = 0;
  std::set<const StepCopy*> closing_;  ///< Only a failure stops these.
  std::optional<std::chrono::steady_clock::time_point> drain_deadline_;
  std::vector<std::function<void(bool)>> end_actions_;
  std::set<std::string> result_paths_;
  Result result_;
  bool is_settled_ = false;
};

}
