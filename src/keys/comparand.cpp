#include "keys/comparand.h"

#include "expr/case_fold.h"

namespace samovar {

Comparand::Comparand(const ValueMeta& field, const ValueMeta& rule, const Conventions& conventions)
    : type_(rule.type),
      descending_(rule.ordering.descending),
      empty_is_null_(type_ == Type::None || (type_ == Type::String && conventions.empty_is_null)) {
  if (field.type != type_ && field.type != Type::None) converter_.emplace(field, type_, conventions);
  if (type_ != Type::String) return;
  if (rule.trim != Trim::None || (rule.pad_output && rule.length > 0)) formatter_.emplace(rule, conventions);
  if (rule.ordering.collate) collator_ = make_collator(conventions, rule.ordering.strength);
  folds_case_ = rule.ordering.ignore_case && !collator_;
}

Column Comparand::prepare(const Column& values, RowErrors& errors) const {
  if (values.type() == Type::None || type_ == Type::None) return Column::constant(type_, {}, values.size());
  Column prepared = converter_ ? converter_->convert(values, errors) : values.resolve(errors);
  if (formatter_) prepared = reshape(prepared);
  if (collator_) return collate(prepared);
  return folds_case_ ? fold_case(prepared) : prepared;
}

// Kettle tests for null before it trims, so a blank String is above null.
Column Comparand::reshape(const Column& strings) const {
  const Column formatted = formatter_ ? formatter_->format(strings) : strings;
  const auto before = strings.cells<Text>();
  const auto after = formatted.cells<Text>();
  ColumnBuilder result(type_, strings.size());
  result.share_buffers(formatted);
  std::copy(after.begin(), after.end(), result.cells<Text>().begin());
  for (std::size_t row = 0; row < before.size(); ++row) {
    if (before[row].empty() && (empty_is_null_ || strings.is_null(row))) result.set_null(row);
  }
  return result.finish();
}

Column Comparand::collate(const Column& strings) const {
  const auto texts = strings.cells<Text>();
  ColumnBuilder result(Type::Binary, texts.size());
  const auto cells = result.cells<Text>();
  std::string bytes;
  for (std::size_t row = 0; row < texts.size(); ++row) {
    bytes.clear();
    if (!texts[row].empty() || !empty_means_null()) collator_->append_key(texts[row].view(), bytes);
    cells[row] = result.arena().text(bytes);
  }
  result.inherit_nulls(strings);
  return result.finish();
}

}
