#include "java.h"
#include "samovar/sdk/filtering.h"
#include "samovar/sdk/step.h"

namespace samovar {
namespace {

struct JavaFilterSettings {
  TargetStep true_step;
  TargetStep false_step;
  VarText condition;

  void declare(Options& options) {
    options.add("send_true_to", true_step, "The step that gets the rows for which the condition is true.");
    options.add("send_false_to", false_step, "The step that gets the rows for which it is false.");
    options.add("condition", condition, "A Java expression that gives a boolean.");
  }
};

class JavaFilter : public WithSettings<JavaFilterSettings> {
 public:
  static constexpr StepTraits traits{.title = "Java filter", .summary = "Keeps or routes rows by a Java expression."};

  JavaFilter(const Settings& settings, StepContext& context)
      : WithSettings(settings, context), syntax_(read_java(context.expand(settings.condition), conventions())) {}

  std::optional<RowMeta> bind(Binding& binding) override {
    test_ = not_null(compile_java(syntax_, binding.input(), Type::Boolean, conventions()));
    return binding.input();
  }

  void run(Streams& streams) override {
    filter_stream(streams, settings().true_step, settings().false_step, [&](const Batch& batch, RowErrors& errors) {
      const Column verdicts = test_->evaluate(batch.columns(), batch.rows(), "condition", errors);
      return std::vector<std::uint8_t>(verdicts.cells<bool>().begin(), verdicts.cells<bool>().end());
    });
  }

 private:
  Syntax syntax_;
  std::optional<Expression> test_;
};

}
}

SAMOVAR_STEP("JavaFilter", samovar::JavaFilter);
