#include "calling_entry.h"
#include "samovar/trans.h"

namespace samovar::subflows {
namespace {

struct TransSettings : CallSettings {
  TransSettings() : CallSettings(FlowReference::Kind::TransInEntry) {}

  bool clears_rows = false;
  bool clears_files = false;

  void declare(Options& options) {
    CallSettings::declare(options);
    options.add("clear_rows", clears_rows, "Drop the result rows before running.");
    options.add("clear_files", clears_files, "Drop the result files before running.");
  }
};

class TransEntry final : public CallingEntry {
 public:
  using Settings = TransSettings;
  static constexpr EntryTraits traits{.title = "Transformation", .summary = "Runs a transformation."};

  TransEntry(const Settings& settings, EntryContext& context) : CallingEntry(settings, context), settings_(settings) {}

 private:
  void load() override { meta_ = load_sub_trans(settings_.flow, context()); }

  void call(Result& result, const Batch* row, const Log& log) override {
    if (settings_.clears_rows && row == nullptr) result.rows.reset();
    if (settings_.clears_files) result.files.clear();
    Trans child(context().execution(), meta_.value());
    if (!settings_.passes_all) hide_job_variables(child.variables());
    Variables variables = scope(row);
    pass_parameters(child, variables, settings_.parameters, settings_.passes_all);
    const Result& outcome = run_child(child, result, row, log);
    if (outcome.rows) result.rows = outcome.rows;
  }

  /// Names that every run has keep the job's values.
  void hide_job_variables(Variables& variables) const {
    const Variables& common = context().execution().engine().variables();
    for (const auto& [name, value] : variables.list()) {
      if (!name.starts_with("Internal.") && !common.find(name)) variables.unset(name);
    }
  }

  Variables scope(const Batch* row) const {
    Variables variables = context().variables();
    for (const Passed& parameter : settings_.parameters) {
      if (parameter.field.empty()) continue;
      // No failure hop is followed then (trans-parameter-column-without-per-row).
      if (row != nullptr && !row->fields().find(parameter.field)) context().stop_job();
      const std::string value = column_value(parameter, row);
      if (value.empty() || parameter.value.empty()) variables.set(parameter.name, value);
    }
    return variables;
  }

  const Settings& settings_;
  std::optional<TransMeta> meta_;
};

}

SAMOVAR_ENTRY("TRANS", TransEntry);

}
