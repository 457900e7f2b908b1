#pragma once

#include "samovar/sdk/convert.h"
#include "samovar/sdk/step.h"

/// What the steps that work on String fields have in common.
namespace samovar {

/// Reads a field as text, with the field's own mask, trimming and padding.
class TextField {
 public:
  TextField(const RowMeta& fields, std::string_view name, const Conventions& conventions)
      : index_(fields.index_of(name)), formatter_(fields[index_], conventions) {}

  /// Throws unless the field is a String.
  static TextField of_string(const RowMeta& fields, std::string_view name, const Conventions& conventions) {
    const Type type = fields[fields.index_of(name)].type;
    if (type != Type::String) {
      fail(ErrorKind::Invalid, "field {} has the type {}; expected a String", quote(name), type_name(type));
    }
    return {fields, name, conventions};
  }

  std::size_t index() const { return index_; }
  Column read(const std::vector<Column>& columns, RowErrors& errors) const {
    return formatter_.format(columns[index_].resolve(errors));
  }

 private:
  std::size_t index_;
  Formatter formatter_;
};

/// A line of a step's list: it changes a String field in place, or makes a new one from it.
struct StringLine {
  std::string source;
  VarText target;

  void declare(Options& options) {
    options.add("in_stream_name", source, "The String field to read.", "FIELD_IN_STREAM");
    options.add("out_stream_name", target, "A new field for the result; without one the field is changed in place.",
                "FIELD_OUT_STREAM");
  }

  /// Returns the index that the result goes to, after adding `fresh` under the target's name if the line has one.
  std::size_t place(RowMeta& output, const TextField& read, ValueMeta fresh, const Context& context) const {
    fresh.name = context.expand(target);
    return fresh.name.empty() ? read.index() : output.add(std::move(fresh));
  }
};

/// The length that String operations and Strings cut give to a new field.
inline constexpr int new_string_length = 100;

/// The batch's columns, and an unset one for each further field of `layout`.
inline std::vector<Column> widened_columns(const Batch& batch, const Layout& layout) {
  std::vector<Column> columns = batch.columns();
  columns.resize(layout->size());
  return columns;
}

/// A step with a `Worker` for each of its settings' `lines`. A worker adds its field, if it has one, when it is made,
/// and its `apply` sets its column.
template <class LineSettings, class Worker>
class LineStep : public WithSettings<LineSettings, BatchStep> {
 public:
  using WithSettings<LineSettings, BatchStep>::WithSettings;

  std::optional<RowMeta> bind(Binding& binding) override {
    RowMeta output = binding.input();
    for (const auto& line : this->settings().lines)
      workers_.emplace_back(line, binding.input(), output, this->context());
    return output;
  }

  Batch transform(const Batch& input, RowErrors& errors) override {
    std::vector<Column> columns = widened_columns(input, this->output_layout());
    for (Worker& worker : workers_) worker.apply(input, columns, errors);
    return {this->output_layout(), std::move(columns), input.rows()};
  }

 private:
  std::vector<Worker> workers_;
};

}
