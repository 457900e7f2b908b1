#include "samovar/sdk/step.h"

namespace samovar {
namespace {

struct StepMetastructureSettings {
  bool count_rows = false;
  std::string count_field;

  void declare(Options& options) {
    options.add("outputRowcount", count_rows, "Add the number of input rows.");
    options.add("rowcountField", count_field, "The field for that number.");
  }
};

class StepMetastructure : public WithSettings<StepMetastructureSettings> {
 public:
  static constexpr StepTraits traits{.title = "Metadata structure of stream",
                                     .summary = "Writes one row about each input field, if there was an input row.",
                                     .single_copy = true};
  using WithSettings::WithSettings;

  std::optional<RowMeta> bind(Binding& /*binding*/) override {
    RowMeta fields({{"Position", Type::Integer},
                    {"Fieldname"},
                    {"Comments"},
                    {"Type"},
                    {"Length", Type::Integer},
                    {"Precision", Type::Integer},
                    {"Origin"}});
    if (settings().count_rows) fields.add({settings().count_field, Type::Integer});
    return fields;
  }

  void run(Streams& streams) override {
    std::int64_t rows = 0;
    while (const auto batch = streams.take()) rows += static_cast<std::int64_t>(batch->rows());
    if (rows == 0) return;
    const auto or_null = [](const std::string& text) { return text.empty() ? Value() : Value(text); };
    int position = 0;
    for (const ValueMeta& field : *streams.layout()) {
      Row row{++position,
              field.name,
              or_null(field.comments),
              type_name(field.type),
              field.length,
              reported_precision(field),
              or_null(field.origin)};
      if (settings().count_rows) row.emplace_back(rows);
      streams.put_row(row);
    }
  }

 private:
  /// Kettle's fixed precision for some types, whatever was set.
  static int reported_precision(const ValueMeta& field) {
    if (field.type == Type::Integer || field.type == Type::Binary) return 0;
    return field.type == Type::String || field.type == Type::Boolean ? -1 : field.precision;
  }
};

}
}

SAMOVAR_STEP("StepMetastructure", samovar::StepMetastructure);
