#pragma once

#include "samovar/expr/expression.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/step.h"
#include "syntax.h"

namespace samovar {

struct ComputedField {
  std::string name;
  std::string expression;
  Type type = Type::None;
  int length = -1;
  int precision = -1;
  std::string replaced;

  void declare(Options& options) {
    options.add("field_name", name, "The new field's name.", "NEW_FIELDNAME");
    options.add("formula_string", expression, "The expression, which may use the results before it.",
                "JAVA_EXPRESSION");
    options.add("value_type", type, "The result's type.", "VALUE_TYPE");
    options.add("value_length", length, "The result's length, or -1.", "LENGTH");
    options.add("value_precision", precision, "The result's precision, or -1.", "PRECISION");
    options.add("replace_field", replaced, "An input field that takes the result instead, and keeps its type.",
                "REPLACE_VALUE");
  }
};

struct ComputingSettings {
  std::vector<ComputedField> fields;

  void declare(Options& options) { options.list("formula", fields, "The fields to compute, in order."); }
};

/// A step that computes fields from expressions in some language.
class ComputingStep : public WithSettings<ComputingSettings, BatchStep> {
 public:
  /// `read` parses an expression and refuses what cannot run.
  ComputingStep(const Settings& settings, StepContext& context, Syntax (*read)(std::string_view, const Conventions&));

  std::optional<RowMeta> bind(Binding& binding) override;
  Batch transform(const Batch& input, RowErrors& errors) override;

 private:
  /// An expression of the type `target`.
  virtual Expression compile(const Syntax& syntax, const RowMeta& fields, Type declared, Type target) const = 0;

  struct Computation {
    std::size_t target;
    Expression expression;
  };

  std::vector<Syntax> parsed_;
  std::vector<Computation> computations_;
};

}
