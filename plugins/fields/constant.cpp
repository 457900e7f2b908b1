#include "constant_field.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/step.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

struct ConstantSettings {
  std::vector<ConstantField> fields;

  void declare(Options& options) { options.list("fields/field", fields, "The fields to add."); }
};

/// This step's own ways to read a value. Numbers and Dates are lenient, and a mask or symbol stays in force for the
/// later fields of that type (constant-lenient-and-sticky-masks).
class ConstantReader {
 public:
  explicit ConstantReader(const Conventions& conventions) : conventions_(conventions) {}

  Value read(const ValueMeta& field, const std::string& text) {
    switch (field.type) {
      case Type::String: return text;
      case Type::Number: return read_like(number_, field, text);
      case Type::Date: return read_like(date_, field, text);
      case Type::Integer: return required(parse_integer(text), field, text);
      case Type::BigNumber: return required(Decimal::parse(text), field, text);
      case Type::Boolean: return equals_ignoring_case(text, "Y") || equals_ignoring_case(text, "true");
      case Type::Timestamp:
        return Parser({.name = field.name, .type = field.type, .mask = "yyyy-MM-dd HH:mm:ss"}, conventions_)
            .parse(text);
      default: return Parser({.name = field.name, .type = field.type}, conventions_).parse(text);
    }
  }

 private:
  Value read_like(ValueMeta& earlier, const ValueMeta& field, const std::string& text) {
    earlier.name = field.name;
    for (const auto part :
         {&ValueMeta::mask, &ValueMeta::decimal_symbol, &ValueMeta::grouping_symbol, &ValueMeta::currency_symbol}) {
      if (!(field.*part).empty()) earlier.*part = field.*part;
    }
    return Parser(earlier, conventions_).parse(text);
  }

  static Value required(const std::optional<Value>& value, const ValueMeta& field, const std::string& text) {
    if (!value) {
      fail(ErrorKind::Invalid, "field {}: {} is not a plain {}; this step applies no mask to that type",
           quote(field.name), quote(text), type_name(field.type));
    }
    return *value;
  }

  const Conventions& conventions_;
  ValueMeta number_{.type = Type::Number, .lenient_number = true};
  ValueMeta date_{.type = Type::Date, .mask = "M/d/yy h:mm a", .lenient_date = true};
};

class Constant : public WithSettings<ConstantSettings, BatchStep> {
 public:
  static constexpr StepTraits traits{.title = "Add constants", .summary = "Adds fields with fixed values to each row."};

  Constant(const Settings& settings, StepContext& context) : WithSettings(settings, context) {
    ConstantReader reader(conventions());
    for (const ConstantField& field : settings.fields) {
      const ValueMeta& meta = field.meta;
      if (meta.name.empty()) continue;
      constants_.add(
          {.name = meta.name, .type = meta.type, .length = meta.length, .precision = meta.precision, .mask = meta.mask},
          field.value([&] { return reader.read(meta, field.text); }));
    }
  }

  std::optional<RowMeta> bind(Binding& binding) override { return constants_.appended_to(binding.input()); }

  Batch transform(const Batch& input, RowErrors& /*errors*/) override {
    return input.extended(output_layout(), constants_.columns(input.rows()));
  }

 private:
  ConstantColumns constants_;
};

}
}

SAMOVAR_STEP("Constant", samovar::Constant);
