#include "samovar/row_meta.h"

#include "samovar/error.h"
#include "samovar/expr/unicode.h"
#include "samovar/sdk/strings.h"
#include "value/letter_case.h"
#include "value/no_fields.h"

namespace samovar {

RowMeta::RowMeta(std::vector<ValueMeta> fields) : fields_(std::move(fields)) {}

std::optional<std::size_t> RowMeta::find(std::string_view name) const {
  const bool is_plain = is_ascii(name);
  for (std::size_t index = 0; index < fields_.size(); ++index) {
    const std::string& own = fields_[index].name;
    if (is_plain ? equals_ignoring_case(own, name) : !own.empty() && match_ignoring_case(own, name) == own.size())
      return index;
  }
  return std::nullopt;
}

std::size_t RowMeta::index_of(std::string_view name) const {
  if (const auto index = find(name)) return *index;
  if (empty()) throw NoFieldsError(name);
  std::vector<std::string> names;
  for (const ValueMeta& field : fields_) names.push_back(field.name);
  fail(ErrorKind::Invalid, "there is no field {}; the rows have {}", quote(name), join(names, ", "));
}

std::vector<std::size_t> RowMeta::indexes_of(const std::vector<std::string>& names) const {
  std::vector<std::size_t> indexes;
  indexes.reserve(names.size());
  for (const std::string& name : names) indexes.push_back(index_of(name));
  return indexes;
}

std::size_t RowMeta::add(ValueMeta field) {
  insert(size(), std::move(field));
  return size() - 1;
}

void RowMeta::insert(std::size_t index, ValueMeta field) {
  const std::string wanted = field.name;
  for (int suffix = 1; find(field.name); ++suffix) field.name = fmt::format("{}_{}", wanted, suffix);
  fields_.insert(fields_.begin() + static_cast<std::ptrdiff_t>(index), std::move(field));
}

void RowMeta::remove(std::size_t index) { fields_.erase(fields_.begin() + static_cast<std::ptrdiff_t>(index)); }

std::string RowMeta::describe() const {
  std::vector<std::string> parts;
  for (const ValueMeta& field : fields_) parts.push_back(fmt::format("{} {}", field.name, type_name(field.type)));
  return join(parts, ", ");
}

Layout make_layout(RowMeta fields) { return std::make_shared<const RowMeta>(std::move(fields)); }

}
