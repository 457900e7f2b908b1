#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "samovar/execution.h"
#include "samovar/trans_meta.h"

namespace SAMOVAR_API samovar {

class Run;

/// A snapshot of one step copy.
struct StepStatus {
  std::string step;
  std::size_t copy = 0;
  Counters counters;
  bool finished = false;
  std::optional<double> progress;  ///< 0 to 1, from sources that know their size.
  /// In all, and of that, waiting for rows to come and for room to put them.
  std::chrono::nanoseconds elapsed{}, starved{}, blocked{};

  /// The step copies that it is waiting for now, as "name.0"; empty if it is at work.
  std::vector<std::string> awaited{};
  std::string activity{};  ///< See sdk/activity.h.

  std::int64_t looked_up = 0;  ///< Of the rows read, those from info streams beside a main input.
  std::int64_t passed_on = 0;  ///< The rows written, each counted once however many hops it took.
  /// Rows put on each outgoing hop, by its target's index in TransMeta::steps().
  std::vector<std::pair<std::size_t, std::int64_t>> sent{};
};

/// Sees each batch that a step writes, once however many hops it takes. It runs on the thread of that step copy, so
/// the copies of a step call it at the same time. The batch may be kept. If it throws, the run fails.
using RowListener = std::function<void(std::size_t copy, const Batch& batch)>;
/// The same for the rows that a step rejects, as they came in, with one reason for each.
using ErrorListener = std::function<void(std::size_t copy, const Batch& batch, std::span<const RowError> reasons)>;
using LayoutListener = std::function<void(const Layout& layout)>;

/// One run of a transformation.
class Trans final : public Execution {
 public:
  Trans(Engine& engine, const TransMeta& meta);
  /// A sub-flow. The parent outlives it.
  Trans(Execution& parent, const TransMeta& meta);
  ~Trans() override;

  const TransMeta& meta() const;

  // Set-up, before `prepare` or `start`.

  /// Fails a step whose inputs differ in their field names.
  void set_safe_mode(bool on);
  /// Each throws if there is no such step.
  void on_rows(const std::string& step, RowListener listener);
  void on_error_rows(const std::string& step, ErrorListener listener);
  /// Tells the fields of the step's output before its rows, also if none follows. It is called as a RowListener is.
  void on_layout(const std::string& step, LayoutListener listener);

  /// Loads every step's options and initialises every copy. Logs and throws the failure if one cannot run; no row has
  /// moved then.
  void prepare();
  /// Prepares if needed, and starts a thread for each step copy.
  void start() override;
  /// Waits for the end, then keeps or undoes the output files. A failure is logged, and is in the result.
  const Result& wait() override;

  // These may be called from any thread, at any time.

  /// Whether every step has ended within the time.
  bool wait_for(std::chrono::milliseconds time);
  void stop() override;
  /// In the file's order of steps, then by copy. Empty before `prepare`.
  std::vector<StepStatus> status() const;

 private:
  friend class Run;
  std::unique_ptr<Run> run_;
};

}
