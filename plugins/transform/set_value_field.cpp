#include <numeric>
#include <set>

#include "samovar/sdk/step.h"

namespace samovar {
namespace {

struct SetValueFieldSettings {
  struct Field {
    VarText name;
    VarText source;

    void declare(Options& options) {
      options.add("name", name, "The field to set.", "FIELD_NAME");
      options.add("replaceby", source, "The field to copy, which has the same type.", "REPLACE_BY_FIELD_VALUE");
    }
  };
  std::vector<Field> fields;

  void declare(Options& options) {
    options.list("fields/field", fields, "The assignments; each sees the results of those before it.");
  }
};

class SetValueField : public WithSettings<SetValueFieldSettings, BatchStep> {
 public:
  static constexpr StepTraits traits{.title = "Set field value",
                                     .summary = "Gives existing fields the values of other fields.",
                                     .error_code = "SetValueField001"};
  using WithSettings::WithSettings;

  std::optional<RowMeta> bind(Binding& binding) override {
    const RowMeta& input = binding.input();
    sources_.resize(input.size());
    std::iota(sources_.begin(), sources_.end(), 0);
    std::set<std::string> listed;
    for (const auto& field : settings().fields) {
      if (!listed.insert(field.name.raw).second)
        fail(ErrorKind::Invalid, "the field {} is listed twice", quote(field.name.raw));
      const std::size_t to = input.index_of(context().expand(field.name));
      const std::size_t from = input.index_of(context().expand(field.source));
      if (input[to].type != input[from].type) {
        fail(ErrorKind::Invalid, "the {} field {} cannot take the value of the {} field {}", type_name(input[to].type),
             quote(input[to].name), type_name(input[from].type), quote(input[from].name));
      }
      sources_[to] = sources_[from];
    }
    return input;
  }

  Batch transform(const Batch& input, RowErrors& errors) override {
    std::vector<Column> columns = input.columns();
    for (std::size_t index = 0; index < columns.size(); ++index) {
      // Lazy text would keep the mask of the field it came from.
      if (sources_[index] != index) columns[index] = input.column(sources_[index]).resolve(errors);
    }
    return {output_layout(), std::move(columns), input.rows()};
  }

 private:
  std::vector<std::size_t> sources_;  ///< The input field that each output field ends up with.
};

}
}

SAMOVAR_STEP("SetValueField", samovar::SetValueField);
