#include "computing_step.h"
#include "formula.h"

namespace samovar {
namespace {

class Formula : public ComputingStep {
 public:
  static constexpr StepTraits traits{.title = "Formula", .summary = "Computes fields with spreadsheet formulas."};

  Formula(const Settings& settings, StepContext& context) : ComputingStep(settings, context, read_formula) {}

 private:
  Expression compile(const Syntax& syntax, const RowMeta& fields, Type /*declared*/, Type target) const override {
    return compile_formula(syntax, fields, target, conventions());
  }
};

}
}

SAMOVAR_STEP("Formula", samovar::Formula);
