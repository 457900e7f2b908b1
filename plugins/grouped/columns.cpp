#include "columns.h"

#include <algorithm>

namespace samovar::grouped {

RowMeta fields_at(const RowMeta& fields, const Indexes& indexes) {
  RowMeta chosen;
  for (const std::size_t index : indexes) chosen.add(fields[index]);
  return chosen;
}

std::vector<Column> columns_at(const Batch& batch, const Indexes& indexes) {
  std::vector<Column> chosen;
  for (const std::size_t index : indexes) chosen.push_back(batch.column(index));
  return chosen;
}

Indexes all_but(const Indexes& listed, std::size_t count) {
  Indexes others;
  for (std::size_t index = 0; index < count; ++index) {
    if (std::find(listed.begin(), listed.end(), index) == listed.end()) others.push_back(index);
  }
  return others;
}

Batch read_all(Input& input, const Indexes& indexes) {
  const Layout layout = make_layout(fields_at(*input.layout(), indexes));
  std::vector<Batch> parts;
  while (const std::optional<Batch> rows = input.take())
    parts.push_back(compact(Batch(layout, columns_at(*rows, indexes), rows->rows())));
  return parts.empty() ? BatchBuilder(layout).finish() : concat(parts);
}

ValueMeta derived_field(ValueMeta field, std::string name) {
  field.name = std::move(name);
  field.origin.clear();
  return field;
}

ValueMeta plain_field(std::string name, Type type, const Conventions& conventions, int length, int precision) {
  return {.name = std::move(name),
          .type = type,
          .length = length,
          .precision = precision,
          .mask = default_mask(type, conventions)};
}

KeyEncoder exact_keys(const RowMeta& fields, const Indexes& indexes, const Conventions& conventions) {
  std::vector<ValueMeta> rules;
  for (const std::size_t index : indexes) rules.push_back({.type = fields[index].type});
  return {fields, indexes, rules, conventions};
}

ValueMeta hashing_rule(ValueMeta field) {
  field.ordering = {};
  return field;
}

Column converted(const Converter& converter, const Column& values) {
  RowErrors errors;
  Column result = converter.convert(values, errors);
  errors.throw_first();
  return result;
}

}
