#include <algorithm>

#include "samovar/sdk/convert.h"
#include "samovar/sdk/step.h"
#include "substitute.h"

namespace samovar {
namespace {

struct ForField : ConstantText {
  std::string name;

  void declare(Options& options) {
    options.add("name", name, "The field whose nulls are replaced.", "FIELD_NAME");
    options.add("value", value, "The replacement, converted to the field's type.", "REPLACE_VALUE");
    options.add("mask", mask, "The replacement's mask, if not the field's.", "REPLACE_MASK");
    options.add("set_empty_string", empty_string, "Replace by the empty string.", "SET_EMPTY_STRING");
  }
};

struct ForType : ConstantText {
  Type type = Type::None;

  void declare(Options& options) {
    options.add("name", type, "The type of the fields whose nulls are replaced.", "TYPE_NAME");
    options.add("value", value, "The replacement, converted to that type.", "TYPE_REPLACE_VALUE");
    options.add("mask", mask, "The replacement's mask, if not each field's.", "TYPE_REPLACE_MASK");
    options.add("set_type_empty_string", empty_string, "Replace by the empty string.", "SET_TYPE_EMPTY_STRING");
  }
};

struct IfNullSettings {
  ConstantText for_all;
  bool by_field = false;
  bool by_type = false;
  std::vector<ForField> fields;
  std::vector<ForType> types;

  void declare(Options& options) {
    options.add("replaceAllByValue", for_all.value, "The replacement in all fields, if none are selected.",
                "REPLACE_ALL_BY_VALUE");
    options.add("replaceAllMask", for_all.mask, "Its mask, for dates only.", "REPLACE_ALL_MASK");
    options.add("setEmptyStringAll", for_all.empty_string, "Replace by the empty string in all String fields.",
                "SET_EMPTY_STRING_ALL");
    options.add("selectFields", by_field, "Replace only in the listed fields.", "SELECT_FIELDS");
    options.add("selectValuesType", by_type, "Replace only in fields of the listed types.", "SELECT_VALUES_TYPE");
    options.list("fields/field", fields, "The replacement for each field.");
    options.list("valuetypes/valuetype", types, "The replacement for each type.");
  }
};

class IfNull : public WithSettings<IfNullSettings, BatchStep> {
 public:
  static constexpr StepTraits traits{.title = "If field value is null",
                                     .summary = "Replaces nulls by a constant: in all fields, by field or by type.",
                                     .error_code = "IFNULL001"};
  using WithSettings::WithSettings;

  std::optional<RowMeta> bind(Binding& binding) override {
    const RowMeta& input = binding.input();
    if (settings().by_field) {
      if (settings().fields.empty()) fail(ErrorKind::Invalid, "selectFields is on, but no field is listed");
      for (const ForField& field : settings().fields) add(input, input.index_of(field.name), field);
    } else if (settings().by_type) {
      bind_types(input);
    } else {
      for (std::size_t index = 0; index < input.size(); ++index) {
        ConstantText text = settings().for_all;
        if (is_temporal(input[index].type)) text.empty_string = false;
        if (!is_temporal(input[index].type)) text.mask = {};
        add(input, index, text);
      }
    }
    return input;
  }

  Batch transform(const Batch& input, RowErrors& errors) override {
    std::vector<Column> columns = input.columns();
    for (const Fill& fill : fills_) {
      Column& column = columns[fill.index];
      const Column values = column.resolve(errors);
      const std::optional<Column> stored = as_stored(fill.constant, column);
      if (!stored) column = values;
      if (!pick_nulls(values)) continue;
      column = column.with_stored(substitute(column.stored(), stored.value_or(fill.constant), picks_));
      for (std::size_t row = 0; !fill.problem.empty() && row < picks_.size(); ++row) {
        if (picks_[row] != no_row) errors.add(row, {}, fill.problem);
      }
    }
    return {output_layout(), std::move(columns), input.rows()};
  }

 private:
  struct Fill {
    std::size_t index;
    Column constant;
    std::string problem;
  };

  /// The constant as the column stores values, if it can. A lazy column takes it as text, so that the other values are
  /// written as they were read, whether or not they share a batch with a null.
  std::optional<Column> as_stored(const Column& constant, const Column& column) const {
    const LazyConversion* reading = column.lazy_conversion();
    if (reading == nullptr) return constant;
    const Column text = Formatter(reading->field(), conventions()).format(constant);
    RowErrors become_null;
    return reading->convert(text, become_null).value(0) == constant.value(0) ? std::optional(text) : std::nullopt;
  }

  void bind_types(const RowMeta& input) {
    const std::vector<ForType>& types = settings().types;
    if (types.empty()) fail(ErrorKind::Invalid, "selectValuesType is on, but no type is listed");
    for (std::size_t index = 0; index < input.size(); ++index) {
      const auto last =
          std::find_if(types.rbegin(), types.rend(), [&](const ForType& one) { return one.type == input[index].type; });
      if (last != types.rend()) add(input, index, *last);
    }
  }

  void add(const RowMeta& input, std::size_t index, const ConstantText& text) {
    const FieldConstant constant(input[index], context().expand(text.value), context().expand(text.mask),
                                 text.empty_string, conventions());
    fills_.push_back({index, Column::constant(input[index].type, constant.value, 1), constant.problem});
  }

  /// False if there is none.
  bool pick_nulls(const Column& values) {
    const bool by_text = values.type() == Type::String && conventions().empty_is_null;
    if (!by_text && values.validity() == nullptr) return false;
    picks_.resize(values.size());
    std::uint32_t all = no_row;
    const auto pick_if = [&](auto is_null) {
      for (std::size_t row = 0; row < picks_.size(); ++row) all &= picks_[row] = is_null(row) ? 0 : no_row;
    };
    if (by_text) {
      pick_if([texts = values.cells<Text>()](std::size_t row) { return texts[row].empty(); });
    } else {
      pick_if([&](std::size_t row) { return values.is_null(row); });
    }
    return all != no_row;
  }

  std::vector<Fill> fills_;
  Selection picks_;
};

}
}

SAMOVAR_STEP("IfNull", samovar::IfNull);
