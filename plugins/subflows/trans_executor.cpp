#include "executor.h"
#include "samovar/sdk/strings.h"
#include "samovar/trans.h"

namespace samovar::subflows {
namespace {

struct TransExecutorSettings : ExecutorSettings {
  TransExecutorSettings() : ExecutorSettings(FlowReference::Kind::TransInStep) {}

  void declare(Options& options) {
    ExecutorSettings::declare(options);
    options.add("executors_output_step", input_target, "The step that gets this step's input rows.");
  }
};

class TransExecutor final : public Executor {
 public:
  using Executor::Executor;
  using Settings = TransExecutorSettings;
  static constexpr StepTraits traits{.title = "Transformation executor",
                                     .summary = "Runs a transformation for each row or group of rows."};

  void open() override {
    check_depth(context());
    meta_ = load_sub_trans(settings().flow, context());
  }

 private:
  /// A field of the group's last row wins over the fixed value, unless it is blank (trans-executor-parameters).
  std::unique_ptr<Execution> make_child(const std::vector<Batch>& group) const override {
    const Batch& last = group.back();
    Variables scope = context().variables();
    std::vector<Passed> listed(settings().parameters.begin(), settings().parameters.end());
    for (Passed& one : listed) {
      const auto field = last.fields().find(one.field);
      const std::string value = field ? text_of(last, last.rows() - 1, *field, conventions()) : "";
      if (!strip(value).empty()) {
        scope.set(one.name, value);
        one.value = {};
      } else if (strip(one.value.raw).empty() && (!one.field.empty() || !settings().inherits)) {
        scope.set(one.name, "");
      }
    }
    auto child = std::make_unique<Trans>(context().execution(), meta_.value());
    pass_step_parameters(*child, scope, listed, settings().inherits);
    return child;
  }

  Batch result_rows(const Batch& rows, const Layout& /*declared*/) const override { return rows; }

  std::optional<TransMeta> meta_;
};

}

SAMOVAR_STEP("TransExecutor", TransExecutor);

}
