#include <algorithm>
#include <cmath>

#include "samovar/sdk/convert.h"
#include "samovar/sdk/step.h"

namespace samovar {
namespace {

struct RangeRule {
  double lower = 0;
  double upper = 0;
  std::string label;

  void declare(Options& options) {
    options.add("lower_bound", lower, "The least value in the range.");
    options.add("upper_bound", upper, "The first value past the range.");
    options.add("value", label, "The range's name.");
  }
};

struct NumberRangeSettings {
  std::string input;
  std::string output;
  std::string fallback;
  std::vector<RangeRule> rules;

  void declare(Options& options) {
    options.add("inputField", input, "The field to classify, read as a Number.");
    options.add("outputField", output, "The new field.");
    options.add("fallBackValue", fallback, "The text for null and for a value in no range.");
    options.list("rules/rule", rules, "The ranges. The names of all that hold a value are joined with commas.");
  }
};

class NumberRange : public WithSettings<NumberRangeSettings, BatchStep> {
 public:
  static constexpr StepTraits traits{
      .title = "Number range", .summary = "Names the ranges that a number lies in.", .error_code = "NumberRange001"};
  using WithSettings::WithSettings;

  std::optional<RowMeta> bind(Binding& binding) override {
    RowMeta fields = binding.input();
    input_ = fields.index_of(settings().input);
    to_number_.emplace(fields[input_], Type::Number, conventions());
    label_intervals();
    fields.add({.name = settings().output, .length = 255});
    return fields;
  }

  Batch transform(const Batch& input, RowErrors& errors) override {
    const Column numbers = to_number_.value().convert(input.column(input_), errors);
    const std::span<const double> values = numbers.cells<double>();
    Selection intervals(values.size());
    for (std::size_t row = 0; row < values.size(); ++row) {
      const auto below =
          std::count_if(bounds_.begin(), bounds_.end(), [&](double bound) { return bound <= values[row]; });
      intervals[row] = numbers.is_null(row) ? 0 : static_cast<std::uint32_t>(below);
    }
    return input.extended(output_layout(), {gather(labels_, intervals)});
  }

 private:
  /// Between two neighbouring bounds the label is the same. The first is for values below all bounds.
  void label_intervals() {
    for (const RangeRule& rule : settings().rules) bounds_.insert(bounds_.end(), {rule.lower, rule.upper});
    std::erase_if(bounds_, [](double bound) { return std::isnan(bound); });
    std::sort(bounds_.begin(), bounds_.end());
    bounds_.erase(std::unique(bounds_.begin(), bounds_.end()), bounds_.end());
    const Value fallback = settings().fallback.empty() ? Value() : settings().fallback;
    ColumnBuilder labels(Type::String);
    labels.append(fallback);
    for (const double bound : bounds_) {
      std::string label;
      for (const RangeRule& rule : settings().rules) {
        if (rule.lower <= bound && bound < rule.upper && !rule.label.empty()) label += "," + rule.label;
      }
      labels.append(label.empty() ? fallback : label.substr(1));
    }
    labels_ = labels.finish();
  }

  std::size_t input_ = 0;
  std::optional<Converter> to_number_;
  std::vector<double> bounds_;
  Column labels_;
};

}
}

SAMOVAR_STEP("NumberRange", samovar::NumberRange);
