#include <algorithm>

#include "calling_entry.h"
#include "samovar/job.h"

namespace samovar::subflows {
namespace {

struct JobSettings : CallSettings {
  JobSettings() : CallSettings(FlowReference::Kind::JobInEntry) {}

  bool passes_given = false;

  void declare(Options& options) {
    CallSettings::declare(options);
    options.add("params_from_previous", passes_given, "Also pass the parameter values that this job was given.");
  }
};

class SubJobEntry final : public CallingEntry {
 public:
  using Settings = JobSettings;
  static constexpr EntryTraits traits{.title = "Job", .summary = "Runs another job."};

  SubJobEntry(const Settings& settings, EntryContext& context) : CallingEntry(settings, context), settings_(settings) {}

 private:
  void load() override {
    const std::string& file = meta_.emplace(load_sub_job(settings_.flow, context())).flow().source.file;
    for (const Execution* job = &context().execution(); job != nullptr && job->flow().is_job; job = job->parent()) {
      if (job->flow().source.file == file) fail(ErrorKind::Invalid, "the job {} may not call itself", file);
    }
  }

  void call(Result& result, const Batch* row, const Log& log) override {
    Job child(context(), meta_.value());
    set_parameters(child, row);
    const Result& outcome = run_child(child, result, row, log);
    const auto has_rows = [](const Batch& batch) { return !batch.empty(); };
    if (outcome.rows && std::any_of(outcome.rows->begin(), outcome.rows->end(), has_rows)) result.rows = outcome.rows;
    if (!outcome.success) ++result.counters.errors;
  }

  /// Unlike a transformation, a job takes its parent's parameters as they were at the start (job-pass-all-parameters).
  void set_parameters(Job& child, const Batch* row) const {
    const Execution& job = context().execution();
    for (const Parameter& own : job.flow().parameters) {
      const std::string given = job.parameter(own.name).value_or("");
      if (settings_.passes_all) child.set_parameter(own.name, given.empty() ? own.default_value : given);
      if (settings_.passes_given && !given.empty()) child.set_parameter(own.name, given);
    }
    for (const Passed& one : settings_.parameters) {
      const std::string value = one.field.empty() ? context().expand(one.value) : column_value(one, row);
      if (!value.empty() || !settings_.passes_all) child.set_parameter(one.name, value);
    }
  }

  const Settings& settings_;
  std::optional<JobMeta> meta_;
};

}

SAMOVAR_ENTRY("JOB", SubJobEntry);

}
