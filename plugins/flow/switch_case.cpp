#include <algorithm>

#include "samovar/sdk/convert.h"
#include "samovar/sdk/key_table.h"
#include "samovar/sdk/keys.h"
#include "samovar/sdk/step.h"

namespace samovar {
namespace {

struct Case {
  std::string value;
  TargetStep target;

  void declare(Options& options) {
    options.add("value", value, "The value; an empty one stands for null.", "CASE_VALUE");
    options.add("target_step", target, "The step that gets the rows with that value.", "CASE_TARGET_STEP_NAME");
  }
};

struct SwitchCaseSettings {
  ValueMeta field{.type = Type::None};
  bool contains = false;
  TargetStep fallback;
  std::vector<Case> cases;

  void declare(Options& options) {
    options.add("fieldname", field.name, "The field that decides.", "FIELD_NAME");
    options.add("use_contains", contains, "Whether the first value found inside the field's text decides.", "CONTAINS");
    options.add("case_value_type", field.type, "The type that the field and the values are compared in.", "VALUE_TYPE");
    options.add("case_value_format", field.mask, "The mask of the values.", "VALUE_FORMAT");
    options.add("case_value_decimal", field.decimal_symbol, "The decimal symbol of the values.", "VALUE_DECIMAL");
    options.add("case_value_group", field.grouping_symbol, "The grouping symbol of the values.", "VALUE_GROUP");
    options.list("cases/case", cases, "The values and their steps; a value listed twice goes to both.");
    options.add("default_target_step", fallback, "The step that gets the other rows; without one they are dropped.",
                "DEFAULT_TARGET_STEP_NAME");
  }
};

class SwitchCase : public WithSettings<SwitchCaseSettings> {
 public:
  static constexpr StepTraits traits{.title = "Switch / case", .summary = "Routes each row by the value of a field."};

  SwitchCase(const Settings& settings, StepContext& context) : WithSettings(settings, context), field_(settings.field) {
    if (field_.name.empty()) fail(ErrorKind::Invalid, "no field is chosen to switch on");
    if (field_.type == Type::None) field_.type = Type::String;
  }

  std::optional<RowMeta> bind(Binding& binding) override {
    index_ = binding.input().index_of(field_.name);
    if (field_.type == Type::String) {
      formatter_.emplace(binding.input()[index_], conventions());
    } else {
      if (settings().contains) fail(ErrorKind::Invalid, "\"contains\" needs values of the type String");
      converter_.emplace(binding.input()[index_], field_.type, conventions());
      key_layout_ = make_layout(RowMeta({field_}));
      encoder_.emplace(*key_layout_, std::vector<std::size_t>{0}, conventions());
    }
    ColumnBuilder values(field_.type);
    const Parser parser(field_, conventions(), EmptyRules{});
    for (const Case& one : settings().cases) values.append(parser.parse(one.value));
    case_values_ = values.finish();
    return binding.input();
  }

  void run(Streams& streams) override {
    while (const auto batch = streams.take()) {
      if (routes_.empty()) connect(streams);
      RowErrors errors;
      const Column read = batch->column(index_).resolve(errors);
      const Column values = formatter_ ? formatter_->format(read) : converter_->convert(read, errors);
      route(streams, *batch, values.slice(0, errors.empty() ? values.size() : errors.first_per_row().front().row));
      errors.throw_first();
    }
  }

 private:
  /// The targets of a value, as indexes into `outputs_`.
  using Targets = std::vector<std::size_t>;

  Column keys_of(const Column& values) const {
    return encoder_ ? encoder_->encode(Batch(key_layout_, {values}, values.size())) : values;
  }

  bool counts_as_null(const Column& values, std::size_t row) const {
    return values.is_null(row) ||
           (settings().field.type == Type::String && values.cells<Text>()[row].empty() && conventions().empty_is_null);
  }

  void add_target(Targets& route, Output* output) {
    const auto index = static_cast<std::size_t>(std::find(outputs_.begin(), outputs_.end(), output) - outputs_.begin());
    if (index == outputs_.size()) outputs_.push_back(output);
    if (std::find(route.begin(), route.end(), index) == route.end()) route.push_back(index);
  }

  void connect(Streams& streams) {
    const Column keys = keys_of(case_values_);
    routes_.resize(keys.size() + 1);
    for (std::size_t row = 0; row < keys.size(); ++row) {
      const Case& one = settings().cases[row];
      Output* output = streams.target(one.target);
      if (output == nullptr) fail(ErrorKind::Invalid, "the case {} has no target step", quote(one.value));
      const bool is_null =
          counts_as_null(case_values_, row) || (one.value.empty() && settings().field.type == Type::None);
      add_target(is_null ? null_route_ : routes_[table_.insert(keys.cells<Text>()[row])], output);
    }
    try {
      if (Output* output = streams.target(settings().fallback)) add_target(routes_.back(), output);
    } catch (const Error& error) {  // Disabling the default's hop is a way to drop its rows.
      context().log().warning(error.cause() + ", so rows without a case are dropped");
    }
    if (null_route_.empty()) null_route_ = routes_.back();
  }

  Selection find_inside(std::span<const Text> texts) const {
    Selection found(texts.size(), no_row);
    for (std::size_t row = 0; row < texts.size(); ++row) {
      for (std::uint32_t id = 0; id < table_.size() && found[row] == no_row; ++id) {
        if (texts[row].view().find(table_.key(id).view()) != std::string_view::npos) found[row] = id;
      }
    }
    return found;
  }

  void route(Streams& streams, const Batch& batch, const Column& values) {
    const Column keys = keys_of(values);
    const Selection ids = settings().contains ? find_inside(keys.cells<Text>()) : table_.find(keys.cells<Text>());
    std::vector<Streams::Route> chosen;
    chosen.reserve(outputs_.size());
    for (Output* output : outputs_) chosen.push_back({output, {}});
    for (std::uint32_t row = 0; row < ids.size(); ++row) {
      const Targets& found = routes_[std::min<std::size_t>(ids[row], routes_.size() - 1)];
      for (const std::size_t output : counts_as_null(values, row) ? null_route_ : found)
        chosen[output].rows.push_back(row);
    }
    streams.put_routed(batch, chosen);
  }

  ValueMeta field_;
  std::size_t index_ = 0;
  std::optional<Formatter> formatter_;  ///< For text, which is its own key; the next three are for other types.
  std::optional<Converter> converter_;
  Layout key_layout_;
  std::optional<KeyEncoder> encoder_;
  Column case_values_;
  KeyTable table_;
  std::vector<Output*> outputs_;
  std::vector<Targets> routes_;  ///< By the key's id; the last is the default.
  Targets null_route_;
};

}
}

SAMOVAR_STEP("SwitchCase", samovar::SwitchCase);
