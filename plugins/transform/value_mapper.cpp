#include <algorithm>
#include <map>

#include "samovar/expr/unicode.h"
#include "samovar/sdk/key_table.h"
#include "samovar/sdk/plain_text.h"
#include "samovar/sdk/step.h"
#include "substitute.h"

namespace samovar {
namespace {

struct ValueMapperSettings {
  struct Mapping {
    std::string source;
    std::string target;

    void declare(Options& options) {
      options.add("source_value", source, "The text to look for; empty for null.", "SOURCE");
      options.add("target_value", target, "The text that it becomes; empty for null.", "TARGET");
    }
  };
  std::string field;
  std::string target_field;
  std::string fallback;
  std::vector<Mapping> mappings;

  void declare(Options& options) {
    options.add("field_to_use", field, "The field to map.", "FIELDNAME");
    options.add("target_field", target_field, "A new String field for the result; empty to map in place.",
                "TARGET_FIELDNAME");
    options.add("non_match_default", fallback, "The result for a value that is neither listed nor null.",
                "NON_MATCH_DEFAULT");
    options.list("fields/field", mappings, "The mappings; of two with the same source the last counts.");
  }
};

class ValueMapper : public WithSettings<ValueMapperSettings, BatchStep> {
 public:
  static constexpr StepTraits traits{.title = "Value mapper",
                                     .summary = "Maps the values of a field to others by a list."};
  using WithSettings::WithSettings;

  std::optional<RowMeta> bind(Binding& binding) override {
    RowMeta fields = binding.input();
    index_ = fields.index_of(settings().field);
    const ValueMeta field = fields[index_];
    formatter_.emplace(field, conventions());
    list_targets();
    if (!in_place()) {
      fields.add({.name = settings().target_field, .length = longest_target()});
    } else if (field.type != Type::String) {
      RowErrors errors;
      targets_ = Converter({.name = field.name}, field.type, conventions()).convert(targets_, errors);
      for (const RowError& error : errors.list()) problems_[error.row] = error.message;
    }
    return fields;
  }

  Batch transform(const Batch& input, RowErrors& errors) override {
    const Column values = input.column(index_).resolve(errors);
    const Column texts = formatter_->format(values);
    Selection picks = sources_.find(texts.cells<Text>());
    for (std::uint32_t& pick : picks) pick = target_of_[std::min<std::size_t>(pick, target_of_.size() - 1)];
    if (!in_place()) return input.extended(output_layout(), {gather(targets_, picks)});

    for (std::size_t row = 0; !problems_.empty() && row < picks.size(); ++row) {
      if (problems_.contains(picks[row])) errors.add(row, settings().field, problems_[picks[row]]);
    }
    std::vector<Column> columns = input.columns();
    columns[index_] = substitute(values, targets_, picks);
    return {output_layout(), std::move(columns), input.rows()};
  }

 private:
  bool in_place() const { return settings().target_field.empty(); }

  void list_targets() {
    ColumnBuilder targets(Type::String);
    const auto add_target = [&](const std::string& text) {
      targets.append(text.empty() ? Value() : Value(text));
      return static_cast<std::uint32_t>(targets.size() - 1);
    };
    // Null never gets the default, so it is always among the sources.
    sources_.insert(Text{});
    target_of_ = {no_row};
    for (const auto& [source, target] : settings().mappings) {
      if (source.empty() && target_of_[0] != no_row)
        fail(ErrorKind::Invalid, "only one mapping may have an empty source");
      const std::uint32_t id = sources_.insert(Text(source));
      target_of_.resize(sources_.size());
      target_of_[id] = add_target(target);
    }
    target_of_.push_back(settings().fallback.empty() ? no_row : add_target(settings().fallback));
    targets_ = targets.finish();
  }

  int longest_target() const {
    std::size_t longest = 0;
    for (const Text& target : targets_.cells<Text>()) longest = std::max(longest, utf16_length(target.view()));
    return longest > 0 ? static_cast<int>(longest) : -1;
  }

  std::size_t index_ = 0;
  std::optional<PlainFormatter> formatter_;
  KeyTable sources_;
  Selection target_of_;  ///< For each source, and last for all other values, a row of `targets_` or `no_row`.
  Column targets_;
  std::map<std::size_t, std::string> problems_;  ///< Of the targets that do not convert to the field's type.
};

}
}

SAMOVAR_STEP("ValueMapper", samovar::ValueMapper);
