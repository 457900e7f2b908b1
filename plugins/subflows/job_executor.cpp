#include "executor.h"
#include "samovar/job.h"

namespace samovar::subflows {
namespace {

struct JobExecutorSettings : ExecutorSettings {
  JobExecutorSettings() : ExecutorSettings(FlowReference::Kind::JobInStep) {}
};

class JobExecutor final : public Executor {
 public:
  using Executor::Executor;
  using Settings = JobExecutorSettings;
  static constexpr StepTraits traits{.title = "Job executor", .summary = "Runs a job for each row or group of rows."};

  void open() override {
    check_depth(context());
    meta_ = load_sub_job(settings().flow, context());
  }

 private:
  std::unique_ptr<Execution> make_child(const std::vector<Batch>& group, bool /*is_full*/,
                                        Variables& scope) const override {
    const Batch& first = group.front();
    const std::vector<Passed> listed(settings().parameters.begin(), settings().parameters.end());
    for (const Passed& one : listed) {
      if (!one.field.empty()) scope.set(one.name, text_of(first, 0, first.fields().index_of(one.field), conventions()));
    }
    auto child = std::make_unique<Job>(context().execution(), meta_.value());
    pass_step_parameters(*child, scope, listed, settings().inherits);
    return child;
  }

  /// The listed fields name the first columns, and must have their types.
  Batch result_rows(const Batch& rows, const Layout& declared) const override {
    std::vector<Column> columns;
    for (const ValueMeta& field : *declared) {
      if (columns.size() == rows.fields().size() || rows.fields()[columns.size()].type != field.type) {
        fail(ErrorKind::Invalid, "the job's result rows have the fields ({}), but this step lists ({})",
             rows.fields().describe(), declared->describe());
      }
      columns.push_back(rows.column(columns.size()));
    }
    return {declared, std::move(columns), rows.rows()};
  }

  std::optional<JobMeta> meta_;
};

}

SAMOVAR_STEP("JobExecutor", JobExecutor);

}
