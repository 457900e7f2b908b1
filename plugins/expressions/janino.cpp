#include "computing_step.h"
#include "java.h"

namespace samovar {
namespace {

class Janino : public ComputingStep {
 public:
  static constexpr StepTraits traits{.title = "User defined Java expression",
                                     .summary = "Computes fields with Java expressions.",
                                     .error_code = "UJE001"};

  Janino(const Settings& settings, StepContext& context) : ComputingStep(settings, context, read_java) {}

 private:
  Expression compile(const Syntax& syntax, const RowMeta& fields, Type declared, Type target) const override {
    return converted(compile_java(syntax, fields, declared, conventions()), target, conventions());
  }
};

}
}

SAMOVAR_STEP("Janino", samovar::Janino);
