#include "samovar/sdk/compare.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/step.h"
#include "substitute.h"

namespace samovar {
namespace {

struct NullIfSettings {
  struct Field {
    std::string name;
    std::string value;

    void declare(Options& options) {
      options.add("name", name, "The field to test.", "FIELDNAME");
      options.add("value", value, "The value that becomes null, written in the field's mask.", "FIELDVALUE");
    }
  };
  std::vector<Field> fields;

  void declare(Options& options) { options.list("fields/field", fields, "The values to make null."); }
};

class NullIf : public WithSettings<NullIfSettings, BatchStep> {
 public:
  static constexpr StepTraits traits{.title = "Null if", .summary = "Makes a field null where it equals a constant."};
  using WithSettings::WithSettings;

  std::optional<RowMeta> bind(Binding& binding) override {
    for (const auto& [name, text] : settings().fields) {
      const std::size_t index = binding.input().index_of(name);
      const ValueMeta& field = binding.input()[index];
      if (field.type == Type::None) continue;
      const Value value = Converter({.name = field.name, .mask = field.mask}, field.type, conventions()).convert(text);
      tests_.push_back({index, Comparator(field, conventions()), Column::constant(field.type, value, 1)});
    }
    return binding.input();
  }

  Batch transform(const Batch& input, RowErrors& errors) override {
    std::vector<Column> columns = input.columns();
    std::vector<std::int8_t> differs(input.rows());
    Selection picks(input.rows());
    for (const Test& test : tests_) {
      const Column values = columns[test.index].resolve(errors);
      test.comparator.differ(values, test.constant, differs, errors);
      if (std::find(differs.begin(), differs.end(), 0) == differs.end()) continue;
      std::transform(differs.begin(), differs.end(), picks.begin(),
                     [](std::int8_t order) { return order == 0 ? 0 : no_row; });
      Column& column = columns[test.index];
      column = column.with_stored(substitute(column.stored(), Column::constant(column.stored().type(), {}, 1), picks));
    }
    return {output_layout(), std::move(columns), input.rows()};
  }

 private:
  struct Test {
    std::size_t index;
    Comparator comparator;
    Column constant;
  };
  std::vector<Test> tests_;
};

}
}

SAMOVAR_STEP("NullIf", samovar::NullIf);
