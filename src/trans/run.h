#pragma once

#include <deque>
#include <map>
#include <set>

#include "samovar/observer.h"
#include "samovar/sdk/log_tables.h"
#include "trans/step_copy.h"

namespace samovar {

/// What a run shares with the transformations embedded in it.
struct RunResources {
  OutputJournal journal;
  WaitGraph wait_graph;
};

/// The life of one run of a transformation: it wires and starts the step copies, decides who stops when, and settles
/// the result. Trans is its public face.
class Run {
 public:
  Run(Trans& owner, TransMeta trans_meta);
  static Run& of(Trans& trans) { return *trans.run_; }

  Trans& trans;
  const TransMeta meta;
  bool safe_mode = false;
  std::vector<Listeners> listeners;  ///< By step.

  void embed_in(StepCopy& embedder);
  /// Once the embedding step has been told to stop: stops this run in the same way.
  void follow_embedder();
  void prepare();
  void start();
  bool wait_until(std::chrono::steady_clock::time_point deadline);
  const Result& wait();
  void stop();
  /// Stops the run if it has not ended, and waits.
  void abandon();
  std::vector<StepStatus> status() const;

  // For the step copies.

  RunResources& resources() { return *resources_; }
  const std::vector<std::unique_ptr<StepCopy>>& copies() const { return copies_; }
  StepCopy& find_copy(const std::string& step, std::size_t copy);
  void add_result_rows(const Batch& batch);
  void add_result_file(ResultFile file);
  void at_end(std::function<void(bool success)> action);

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
  bool has_failed() const;

  Phase phase_ = Phase::New;
  RunObserver* observer_ = nullptr;
  std::shared_ptr<RunResources> resources_ = std::make_shared<RunResources>();
  StepCopy* embedder_ = nullptr;
  std::map<std::size_t, StepPlan> plans_;
  std::deque<RowSet> row_sets_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::unique_ptr<StepCopy>> copies_;  ///< Set once, in `prepare`.
  std::size_t running_ = 0;
  std::set<const StepCopy*> closing_;  ///< Only a failure stops these.
  std::optional<std::chrono::steady_clock::time_point> drain_deadline_;
  std::vector<std::function<void(bool)>> end_actions_;
  std::set<std::string> result_paths_;
  std::unique_ptr<RunLog> run_log_;
  Result result_;
  bool is_settled_ = false;
  std::shared_ptr<void> stop_link_;  ///< Last, so that it is cut first.
};

}
