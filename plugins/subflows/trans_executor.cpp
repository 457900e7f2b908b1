#include "executor.h"
#include "samovar/expr/text.h"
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
  std::unique_ptr<Execution> make_child(const std::vector<Batch>& group, bool is_full,
                                        Variables& scope) const override {
    const Batch last = group.back().slice(group.back().rows() - 1, 1);
    std::vector<Passed> listed(settings().parameters.begin(), settings().parameters.end());
    for (Passed& one : listed) {
      const auto field = last.fields().find(one.field);
      const std::string value = field ? field_text(last, *field, is_full) : "";
      if (!strip(value).empty()) {
        one.value = {value};
      } else if (strip(one.value.raw).empty()) {
        one.value = {};
        if (!one.field.empty() || !settings().inherits) scope.set(one.name, "");
      }
    }
    auto child = std::make_unique<Trans>(context().execution(), meta_.value());
    pass_step_parameters(*child, scope, listed, settings().inherits);
    if (!settings().inherits) show_caller_as_job(*child, scope);
    return child;
  }

  /// Kettle obeys the mask only for a group that its size has ended (trans-executor-parameters-of-groups).
  std::string field_text(const Batch& row, std::size_t field, bool is_full) const {
    if (is_full) return text_of(row, 0, field, conventions());
    const Column text = java_text(row.column(field), conventions());
    return std::string(text.cells<Text>()[0].view());
  }

  Batch result_rows(const Batch& rows, const Layout& /*declared*/) const override { return rows; }

  std::optional<TransMeta> meta_;
};

}

SAMOVAR_STEP("TransExecutor", TransExecutor);

}
