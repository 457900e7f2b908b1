#pragma once

#include <array>

#include "call.h"
#include "links.h"
#include "samovar/sdk/step.h"
#include "samovar/sdk/sub_flow.h"

namespace samovar::subflows {

/// The options that the two executor steps share.
struct ExecutorSettings {
  explicit ExecutorSettings(FlowReference::Kind kind) : flow(kind) {}
  void declare(Options& options);

  FlowReference flow;
  VarText group_size, group_field, group_time;
  std::vector<StepParameter> parameters;
  bool inherits = false;
  TargetStep outcome_target, rows_target, files_target;
  TargetStep input_target;
  std::array<std::string, 14> outcome_fields;
  std::vector<DeclaredField> row_fields;
  std::string file_field;
};

/// Cuts its input into groups, runs a sub-flow on each, and sends on what the runs leave. A failed run fails nothing.
class Executor : public Step {
 public:
  Executor(const ExecutorSettings& settings, StepContext& context) : Step(context), settings_(settings) {}

  std::optional<RowMeta> bind(Binding& binding) final;
  void run(Streams& streams) final;

 protected:
  const ExecutorSettings& settings() const { return settings_; }
  /// A run with its parameters set. The group has rows, and so has each of its batches. `is_full` says that it has
  /// reached the group size. What is set in `scope` is still there for the next run.
  virtual std::unique_ptr<Execution> make_child(const std::vector<Batch>& group, bool is_full,
                                                Variables& scope) const = 0;
  /// A batch of a run's result rows, as it goes on.
  virtual Batch result_rows(const Batch& rows, const Layout& declared) const = 0;

 private:
  /// Null unless an enabled hop leads there.
  Output* wired(Streams& streams, const TargetStep& step) const;
  void take_in(const Batch& batch);
  bool starts_group(const Batch& batch, std::size_t row);
  void execute();
  void put_outcome(const Result& result, std::string log_text) const;
  void put_files(const Result& result) const;

  const ExecutorSettings& settings_;
  std::int64_t group_size_ = -1;
  std::int64_t group_time_ = -1;
  std::optional<std::size_t> key_;
  std::function<bool(const Value&, const Value&)> differs_;
  Layout outcome_layout_, rows_layout_, files_layout_;
  Output *outcome_output_ = nullptr, *rows_output_ = nullptr, *files_output_ = nullptr;

  Variables scope_;
  std::vector<Batch> group_;
  std::int64_t group_rows_ = 0;
  std::int64_t group_start_ = 0;
  Value last_key_;
};

}
