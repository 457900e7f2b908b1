#include "constant_field.h"

namespace samovar {

void ConstantColumns::add(ValueMeta field, Value value) {
  if (field.type == Type::None) field.type = Type::String;
  longest_.push_back(Column::constant(field.type, value, 0));
  fields_.push_back(std::move(field));
  values_.push_back(std::move(value));
}

RowMeta ConstantColumns::appended_to(RowMeta input) const {
  for (const ValueMeta& field : fields_) input.add(field);
  return input;
}

const std::vector<Column>& ConstantColumns::columns(std::size_t rows) {
  slices_.clear();
  for (std::size_t i = 0; i < longest_.size(); ++i) {
    if (longest_[i].size() < rows) longest_[i] = Column::constant(fields_[i].type, values_[i], rows);
    slices_.push_back(longest_[i].slice(0, rows));
  }
  return slices_;
}

}
