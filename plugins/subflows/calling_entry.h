#pragma once

#include "call.h"
#include "samovar/sdk/entry_log.h"
#include "samovar/sdk/sub_flow.h"

namespace samovar::subflows {

/// The options that the entries TRANS and JOB share.
struct CallSettings {
  explicit CallSettings(FlowReference::Kind kind) : flow(kind) {}
  void declare(Options& options);

  FlowReference flow;
  LogFileSettings log_file;
  VarText run_configuration;
  bool per_row = false;
  bool arguments_from_row = false;
  bool passes_all = true;
  std::vector<Passed> parameters;
  std::vector<VarText> arguments;
};

/// Runs a sub-flow once, or once for each result row until one fails.
class CallingEntry : public Entry {
 public:
  CallingEntry(const CallSettings& settings, EntryContext& context) : Entry(context), call_(settings) {}
  void run(Result& result) final;

 protected:
  virtual void load() = 0;
  /// `row` has one row if the entry runs for each, and is null otherwise.
  virtual void call(Result& result, const Batch* row, const Log& log) = 0;

  /// What the parameter takes from its column: nothing without a row.
  std::string column_value(const Passed& parameter, const Batch* row) const;
  /// Runs the child from `result`, and puts its counters and files there. Its rows are left to the caller.
  const Result& run_child(Execution& child, Result& result, const Batch* row, const Log& log) const;

 private:
  std::vector<std::string> arguments(const Batch* row) const;
  void call_for_each_row(Result& result, const Log& log);

  const CallSettings& call_;
};

}
