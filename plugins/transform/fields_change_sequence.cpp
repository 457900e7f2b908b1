#include <numeric>

#include "samovar/sdk/counting.h"
#include "samovar/sdk/keys.h"
#include "samovar/sdk/step.h"

namespace samovar {
namespace {

struct FieldsChangeSequenceSettings {
  std::string result;
  VarText start{"1"};
  VarText increment{"1"};
  std::vector<std::string> fields;

  void declare(Options& options) {
    options.add("resultfieldName", result, "The new Integer field.");
    options.add("start", start, "The number of the first row after a change.");
    options.add("increment", increment, "What each further row adds.");
    options.list("fields/field", "name", fields, "The fields to watch; all of them if none is listed.");
  }
};

class FieldsChangeSequence : public WithSettings<FieldsChangeSequenceSettings, BatchStep> {
 public:
  static constexpr StepTraits traits{.title = "Add value fields changing sequence",
                                     .summary = "Numbers the rows, and starts again whenever some fields change.",
                                     .error_code = "FieldsChangeSequence001",
                                     .single_copy = true};
  using WithSettings::WithSettings;

  std::optional<RowMeta> bind(Binding& binding) override {
    RowMeta fields = binding.input();
    start_ = context().expand_integer(settings().start, "start", 1);
    increment_ = context().expand_integer(settings().increment, "increment", 1);
    std::vector<std::size_t> watched = fields.indexes_of(settings().fields);
    if (watched.empty()) {
      watched.resize(fields.size());
      std::iota(watched.begin(), watched.end(), 0);
    }
    encoder_.emplace(fields, watched, conventions());
    if (!settings().result.empty()) fields.add(counter_field(settings().result, conventions()));
    return fields;
  }

  Batch transform(const Batch& input, RowErrors& errors) override {
    if (settings().result.empty()) return input.extended(output_layout(), {});
    const Selection starts = runs_.starts(encoder_->encode(input, errors));
    auto next_start = starts.begin();
    ColumnBuilder numbers(Type::Integer, input.rows());
    const std::span<std::int64_t> cells = numbers.cells<std::int64_t>();
    for (std::size_t row = 0; row < cells.size(); ++row) {
      const bool restarts = next_start != starts.end() && *next_start == row;
      next_start += restarts ? 1 : 0;
      number_ = restarts ? start_ : number_ + increment_;
      cells[row] = static_cast<std::int64_t>(number_);
      if (cells[row] != number_) {
        errors.add(row, settings().result,
                   fmt::format("field {}: the sequence has left the range of an Integer", quote(settings().result)));
      }
    }
    return input.extended(output_layout(), {numbers.finish()});
  }

 private:
  std::int64_t start_ = 1;
  std::int64_t increment_ = 1;
  Int128 number_ = 0;
  std::optional<KeyEncoder> encoder_;
  RunFinder runs_;
};

}
}

SAMOVAR_STEP("FieldsChangeSequence", samovar::FieldsChangeSequence);
