#include "samovar/sdk/keys.h"

#include "keys/key_writer.h"
#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

std::vector<ValueMeta> fields_at(const RowMeta& fields, const std::vector<std::size_t>& indexes) {
  std::vector<ValueMeta> chosen;
  chosen.reserve(indexes.size());
  for (const std::size_t index : indexes) chosen.push_back(fields[index]);
  return chosen;
}

}

struct KeyEncoder::Compiled {
  std::vector<std::size_t> indexes;
  std::vector<Comparand> comparands;
  Conventions conventions;
};

KeyEncoder::KeyEncoder(const RowMeta& fields, const std::vector<std::size_t>& indexes, const Conventions& conventions)
    : KeyEncoder(fields, indexes, fields_at(fields, indexes), conventions) {}

KeyEncoder::KeyEncoder(const RowMeta& fields, const std::vector<std::size_t>& indexes,
                       const std::vector<ValueMeta>& rules, const Conventions& conventions) {
  Compiled compiled{indexes, {}, conventions};
  for (std::size_t part = 0; part < indexes.size(); ++part) {
    compiled.comparands.emplace_back(fields[indexes[part]], rules.at(part), conventions);
  }
  compiled_ = std::make_shared<const Compiled>(std::move(compiled));
}

Column KeyEncoder::encode(const Batch& batch, RowErrors& errors) const {
  std::vector<KeyPart> parts;
  parts.reserve(compiled_->indexes.size());
  for (const Comparand& rule : compiled_->comparands) {
    parts.push_back({rule.prepare(batch.column(compiled_->indexes[parts.size()]), errors), &rule});
  }
  return write_keys(parts, batch.rows());
}

Column KeyEncoder::encode(const Batch& batch) const {
  RowErrors errors;
  Column keys = encode(batch, errors);
  errors.throw_first();
  return keys;
}

std::string KeyEncoder::describe(const Batch& batch, std::size_t row) const {
  std::vector<std::string> parts;
  for (const std::size_t index : compiled_->indexes) {
    const ValueMeta& field = batch.fields()[index];
    const Value value = batch.column(index).slice(row, 1).value(0);
    parts.push_back(field.name + " = " +
                    (value.is_null() ? "null" : quote(Formatter(field, compiled_->conventions).format(value))));
  }
  return join(parts, ", ");
}

Selection RunFinder::starts(const Column& keys) {
  const auto cells = keys.cells<Text>();
  if (cells.empty()) return {};
  Selection found(cells.size());
  std::size_t count = last_ == cells[0].view() ? 0 : 1;
  for (std::uint32_t row = 1; row < cells.size(); ++row) {
    found[count] = row;
    count += cells[row] == cells[row - 1] ? 0 : 1;
  }
  found.resize(count);
  last_ = cells.back().view();
  return found;
}

}
