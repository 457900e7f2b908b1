#include <algorithm>

#include "constant_field.h"
#include "samovar/expr/unicode.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/step.h"

namespace samovar {
namespace {

struct VariableField {
  ValueMeta meta;
  VarText text;

  void declare(Options& options) {
    declare_field(
        options, meta,
        {"FIELDNAME", "FIELDTYPE", "FIELDFORMAT", "FIELDLENGTH", "FIELDPRECISION", "DECIMAL", "GROUP", "CURRENCY"});
    options.add("variable", text, "The text to expand, such as ${HOME}/in.", "VARIABLE");
    options.add("trim_type", meta.trim, "The ends to remove blanks from.", "TRIMTYPE");
  }
};

struct GetVariableSettings {
  std::vector<VariableField> fields;

  void declare(Options& options) { options.list("fields/field", fields, "The fields to add."); }
};

class GetVariable : public WithSettings<GetVariableSettings> {
 public:
  static constexpr StepTraits traits{
      .title = "Get variables",
      .summary = "Adds the values of variables to each row, or writes them as one row if it has no input."};
  using WithSettings::WithSettings;

  std::optional<RowMeta> bind(Binding& binding) override {
    int longest = -1;
    for (const VariableField& field : settings().fields) {
      if (field.text.empty()) continue;
      longest = std::max(longest, static_cast<int>(utf16_length(context().expand(field.text))));
    }
    RowMeta output = binding.input();
    for (const VariableField& field : settings().fields) {
      ValueMeta meta = field.meta;
      if (meta.type == Type::None) meta.type = Type::String;
      if (meta.length < 0) meta.length = longest;
      output.add(std::move(meta));
    }
    return output;
  }

  void run(Streams& streams) override {
    std::optional<Batch> input = context().has_input() ? streams.take() : Batch(make_layout({}), {}, 1);
    if (!input) return;
    // Only now: an earlier step may have set a variable, and a bad value is no error without a row.
    ConstantColumns constants = read_variables(input->fields().size());
    for (; input; input = streams.take()) {
      streams.put(input->extended(output_layout(), constants.columns(input->rows())));
    }
  }

 private:
  ConstantColumns read_variables(std::size_t index) const {
    ConstantColumns constants;
    for (const VariableField& field : settings().fields) {
      const ValueMeta& meta = (*output_layout())[index++];
      ValueMeta text = meta;
      text.type = Type::String;
      const Value value = field.text.empty() ? Value() : context().expand(field.text);
      constants.add(meta, Converter(text, meta.type, conventions()).convert(value));
    }
    return constants;
  }
};

}
}

SAMOVAR_STEP("GetVariable", samovar::GetVariable);
