#include <map>

#include "samovar/sdk/step.h"
#include "substitute.h"

namespace samovar {
namespace {

struct SetValueConstantSettings {
  struct Field : ConstantText {
    std::string name;

    void declare(Options& options) {
      options.add("name", name, "The field to set.", "FIELD_NAME");
      options.add("value", value, "The constant, converted to the field's type; empty for null.", "REPLACE_VALUE");
      options.add("mask", mask, "The constant's mask, if not the field's.", "REPLACE_MASK");
      options.add("set_empty_string", empty_string, "Set the empty string instead.", "EMPTY_STRING");
    }
  };
  bool expand = false;
  std::vector<Field> fields;

  void declare(Options& options) {
    options.add("usevar", expand, "Expand variables in the constants and their masks.", "USE_VARIABLE");
    options.list("fields/field", fields, "The fields to set.");
  }
};

class SetValueConstant : public WithSettings<SetValueConstantSettings, BatchStep> {
 public:
  static constexpr StepTraits traits{.title = "Set field value to a constant",
                                     .summary = "Gives existing fields a constant value.",
                                     .error_code = "SVC001"};
  using WithSettings::WithSettings;

  std::optional<RowMeta> bind(Binding& binding) override {
    if (settings().fields.empty()) fail(ErrorKind::Invalid, "no field is listed");
    const auto text = [&](const VarText& option) { return settings().expand ? context().expand(option) : option.raw; };
    for (const auto& field : settings().fields) {
      const std::size_t index = binding.input().index_of(field.name);
      const FieldConstant constant(binding.input()[index], text(field.value), text(field.mask), field.empty_string,
                                   conventions());
      if (!values_.emplace(index, constant.value).second) {
        fail(ErrorKind::Invalid, "the field {} is listed twice", quote(field.name));
      }
      if (problem_.empty()) problem_ = constant.problem;
    }
    return binding.input();
  }

  Batch transform(const Batch& input, RowErrors& errors) override {
    for (std::size_t row = 0; !problem_.empty() && row < input.rows(); ++row) errors.add(row, {}, problem_);
    std::vector<Column> columns = input.columns();
    for (const auto& [index, value] : values_) {
      columns[index] = Column::constant(input.fields()[index].type, value, input.rows());
    }
    return {output_layout(), std::move(columns), input.rows()};
  }

 private:
  std::map<std::size_t, Value> values_;
  std::string problem_;
};

}
}

SAMOVAR_STEP("SetValueConstant", samovar::SetValueConstant);
