#include "computing_step.h"

namespace samovar {
namespace {

template <class Action>
auto naming(const ComputedField& field, Action action) {
  try {
    return action();
  } catch (const Error& error) {
    fail(error.kind(), "field {}: {}", quote(field.name), error.cause());
  }
}

}

ComputingStep::ComputingStep(const Settings& settings, StepContext& context,
                             Syntax (*read)(std::string_view, const Conventions&))
    : WithSettings(settings, context) {
  for (const ComputedField& field : settings.fields) {
    parsed_.push_back(naming(field, [&] { return read(field.expression, conventions()); }));
  }
}

std::optional<RowMeta> ComputingStep::bind(Binding& binding) {
  RowMeta fields = binding.input();
  std::vector<std::size_t> targets;
  for (const ComputedField& field : settings().fields) {
    if (field.name.empty()) fail(ErrorKind::Invalid, "the expression {} has no field name", quote(field.expression));
    const std::size_t target =
        field.replaced.empty()
            ? fields.add({.name = field.name,
                          .type = field.type,
                          .mask = is_numeric(field.type) ? default_mask(field.type, conventions()) : ""})
            : binding.input().index_of(field.replaced);
    fields[target].length = field.length;
    fields[target].precision = field.precision;
    fields[target].origin.clear();
    fields[target].lazy_mask.reset();
    if (fields[target].type == Type::None) fail(ErrorKind::Invalid, "field {} has no type", quote(field.name));
    targets.push_back(target);
  }
  computations_.clear();
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const ComputedField& field = settings().fields[i];
    computations_.push_back(
        {targets[i], naming(field, [&] { return compile(parsed_[i], fields, field.type, fields[targets[i]].type); })});
  }
  return fields;
}

Batch ComputingStep::transform(const Batch& input, RowErrors& errors) {
  const RowMeta& fields = *output_layout();
  std::vector<Column> columns = input.columns();
  // A field is null to the expressions before its own.
  while (columns.size() < fields.size())
    columns.push_back(Column::constant(fields[columns.size()].type, {}, input.rows()));
  for (const auto& [target, expression] : computations_) {
    columns[target] = expression.evaluate(columns, input.rows(), fields[target].name, errors);
  }
  // Kettle names no field on the error hop (java-expression-error-hop).
  for (RowError& error : errors.list()) error.field.clear();
  return {output_layout(), std::move(columns), input.rows()};
}

}
