#include <algorithm>
#include <cmath>

#include "columns.h"
#include "samovar/expr/text.h"
#include "samovar/expr/unicode.h"
#include "samovar/sdk/number_text.h"
#include "samovar/sdk/step.h"
#include "samovar/sdk/trim.h"

namespace samovar::grouped {
namespace {

struct NormaliserSettings {
  struct Field {
    std::string source;
    std::string type;
    std::string target;

    void declare(Options& options) {
      options.add("name", source, "The field to move into a row.", "NAME");
      options.add("value", type, "The type value of that row; its fields fill the new fields in order.", "VALUE");
      options.add("norm", target, "The new field.", "NORMALISED");
    }
  };
  std::string type_field;
  std::vector<Field> fields;

  void declare(Options& options) {
    options.add("typefield", type_field, "The new field that holds the type value.");
    options.list("fields/field", fields, "The fields to turn into rows.");
  }
};

/// The position of the text in the list, to which it is added if it is new.
std::size_t position_in(std::vector<std::string>& list, const std::string& text) {
  const auto position = static_cast<std::size_t>(std::find(list.begin(), list.end(), text) - list.begin());
  if (position == list.size()) list.push_back(text);
  return position;
}

class Normaliser final : public WithSettings<NormaliserSettings> {
 public:
  using WithSettings::WithSettings;
  static constexpr StepTraits traits{.title = "Row normaliser", .summary = "Turns fields of a row into several rows."};

  std::optional<RowMeta> bind(Binding& binding) override {
    const RowMeta& input = binding.input();
    std::vector<std::string> types;
    std::vector<std::string> target_names;
    Indexes moved;
    int longest_type = 0;
    for (const auto& field : settings().fields) {
      moved.push_back(input.index_of(field.source));
      if (position_in(target_names, field.target) == targets_.size()) {
        models_.push_back(moved.back());
        targets_.push_back(derived_field(input[moved.back()], field.target));
      }
      if (position_in(types, field.type) == sources_.size()) sources_.emplace_back();
      sources_[position_in(types, field.type)].push_back(moved.back());
      longest_type = std::max(longest_type, static_cast<int>(utf16_length(field.type)));
    }
    ColumnBuilder type_values(Type::String);
    for (std::size_t i = 0; i < types.size(); ++i) {
      type_values.append_text(types[i]);
      if (sources_[i].size() > targets_.size()) {
        fail(ErrorKind::Invalid, "the type value {} has {} fields, but there are only {} new fields", quote(types[i]),
             sources_[i].size(), targets_.size());
      }
    }
    type_values_ = type_values.finish();

    // The new fields get their names while the moved ones are still there.
    RowMeta output = input;
    output.add({.name = settings().type_field, .length = longest_type});
    for (const ValueMeta& target : targets_) output.add(target);
    kept_ = all_but(moved, input.size());
    return fields_at(output, all_but(moved, output.size()));
  }

  void run(Streams& streams) override {
    if (sources_.empty()) return;
    const std::size_t most = std::max<std::size_t>(context().batch_rows() / sources_.size(), 1);
    while (const std::optional<Batch> rows = streams.take()) {
      for (std::size_t first = 0; first < rows->rows(); first += most) {
        streams.put(normalised(rows->slice(first, std::min(most, rows->rows() - first))));
      }
    }
  }

 private:
  Batch normalised(const Batch& rows) const {
    Selection repeated;
    Selection types;
    Selection interleaved;
    for (std::uint32_t row = 0; row < rows.rows(); ++row) {
      for (std::uint32_t type = 0; type < sources_.size(); ++type) {
        repeated.push_back(row);
        types.push_back(type);
        interleaved.push_back(static_cast<std::uint32_t>(type * rows.rows() + row));
      }
    }
    std::vector<Column> columns;
    for (const std::size_t index : kept_) columns.push_back(gather(rows.column(index), repeated));
    columns.push_back(gather(type_values_, types));
    for (std::size_t target = 0; target < targets_.size(); ++target) {
      std::vector<Column> parts;
      for (const Indexes& sources : sources_) {
        parts.push_back(target < sources.size() ? as_target(target, sources[target], rows)
                                                : Column::constant(targets_[target].type, {}, rows.rows()));
      }
      columns.push_back(gather(concat(parts), interleaved));
    }
    return {output_layout(), std::move(columns), repeated.size()};
  }

  /// Kettle puts the values of all types into the new field as they are. A String field shows them without their masks,
  /// and a lazy one reads their text as its own.
  Column as_target(std::size_t target, std::size_t source, const Batch& rows) const {
    const Column& values = rows.column(source);
    const Column& model = rows.column(models_[target]);
    if (values.type() == model.type()) return values;
    if (model.type() == Type::String) {
      return values.is_lazy() ? empty_to_null(values.stored()) : java_text(values, conventions());
    }
    if (model.is_lazy() && values.is_lazy()) return model.with_stored(values.stored());
    const ValueMeta& field = rows.fields()[source];
    if (model.type() == Type::Integer && is_numeric(field.type)) require_whole(field, values, targets_[target].name);
    return converted(Converter(field, model.type(), conventions()), values);
  }

  void require_whole(const ValueMeta& field, const Column& values, const std::string& target) const {
    const Column numbers = converted(Converter(field, Type::Number, conventions()), values);
    for (const double number : numbers.cells<double>()) {
      if (number == std::trunc(number)) continue;
      fail(ErrorKind::Data, "{} is an Integer like its first field, so it cannot hold {} from the field {}",
           quote(target), java_double_text(number), quote(field.name));
    }
  }

  Indexes kept_;
  Indexes models_;  ///< For each target, the field that it is a copy of.
  std::vector<ValueMeta> targets_;
  std::vector<Indexes> sources_;  ///< For each type value, then for each target.
  Column type_values_;
};

}

SAMOVAR_STEP("Normaliser", Normaliser);

}
