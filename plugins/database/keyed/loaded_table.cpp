#include "keyed/loaded_table.h"

#include <algorithm>

namespace samovar::database {
namespace {

/// `order` is that of the column against the field.
bool holds(Comparison comparison, int order) {
  switch (comparison) {
    case Comparison::Unequal: return order != 0;
    case Comparison::Less: return order < 0;
    case Comparison::Greater: return order > 0;
    case Comparison::AtLeast: return order >= 0;
    default: return order <= 0;
  }
}

}

bool LoadedTable::can_compare(const std::vector<Condition>& keys) {
  return std::none_of(keys.begin(), keys.end(), [](const Condition& key) {
    return key.comparison == Comparison::Like || key.comparison == Comparison::NotLike ||
           key.comparison == Comparison::LikeIgnoringCase;
  });
}

LoadedTable::LoadedTable(const Table& table, const RowMeta& fields, const Select& select, Layout result,
                         StepContext& context)
    : context_(context), reservation_(context.memory()), result_(std::move(result)) {
  values_ = read(table, select);
  std::vector<std::size_t> equal_columns;
  std::vector<std::size_t> equal_fields;
  std::vector<ValueMeta> rules;
  std::size_t column = select.columns.size();
  for (const Condition& key : select.keys) {
    if (is_equality(key.comparison)) {
      equal_columns.push_back(column);
      equal_fields.push_back(key.fields[0]);
      rules.push_back({.type = values_.fields()[column].type});
    } else {
      add_tests(values_, column, fields, key);
    }
    ++column;
  }
  equal_fields_.emplace(fields, equal_fields, rules, context.conventions());
  chain(exact_keys(values_.fields(), equal_columns, context.conventions()).encode(values_));
  reservation_.resize(values_.memory() + equal_keys_.memory());
}

Batch LoadedTable::read(const Table& table, const Select& select) {
  std::vector<std::string> columns = select.columns;
  for (const Condition& key : select.keys) columns.push_back(key.column);
  const std::string order = select.order_by.empty() ? "" : " ORDER BY " + select.order_by;
  Batch all =
      table.connection().query("SELECT " + columns_sql(table.dialect(), columns) + " FROM " + table.name() + order);
  context_.count(Counter::Input, static_cast<std::int64_t>(all.rows()));
  return all;
}

void LoadedTable::add_tests(const Batch& all, std::size_t column, const RowMeta& fields, const Condition& key) {
  if (key.fields.empty()) {
    tests_.push_back({key.comparison, all.column(column), {}});
    return;
  }
  const Column keys = exact_keys(all.fields(), {column}, context_.conventions()).encode(all);
  const auto add = [&](Comparison comparison, std::size_t field) {
    tests_.push_back(
        {comparison, keys, KeyEncoder(fields, {field}, {{.type = all.fields()[column].type}}, context_.conventions())});
  };
  const bool between = key.comparison == Comparison::Between;
  add(between ? Comparison::AtLeast : key.comparison, key.fields[0]);
  if (between) add(Comparison::AtMost, key.fields[1]);
}

void LoadedTable::chain(const Column& keys) {
  const Selection ids = equal_keys_.insert(keys.cells<Text>());
  first_.assign(equal_keys_.size(), no_row);
  next_.resize(ids.size());
  for (std::uint32_t row = ids.size(); row-- > 0;) next_[row] = std::exchange(first_[ids[row]], row);
}

bool LoadedTable::passes(std::uint32_t candidate, const std::vector<Column>& bounds, std::size_t row) const {
  for (std::size_t index = 0; index < tests_.size(); ++index) {
    const Test& test = tests_[index];
    const bool met = test.field ? holds(test.comparison, compare_keys(test.column.cells<Text>()[candidate],
                                                                      bounds[index].cells<Text>()[row]))
                                : test.column.is_null(candidate) == (test.comparison == Comparison::IsNull);
    if (!met) return false;
  }
  return true;
}

Matches LoadedTable::find(const Batch& rows) const {
  Matches matches{{}, std::vector<Match>(rows.rows()), {}};
  const Column keys = equal_fields_->encode(rows, matches.errors);
  Selection found = equal_keys_.find(keys.cells<Text>());
  std::vector<Column> bounds;
  bounds.reserve(tests_.size());
  for (const Test& test : tests_) bounds.push_back(test.field ? test.field->encode(rows, matches.errors) : Column());
  for (std::size_t row = 0; row < found.size(); ++row) {
    if (!tests_.empty()) context_.check_stop();
    std::uint32_t candidate = found[row] == no_row ? no_row : first_[found[row]];
    while (candidate != no_row && !passes(candidate, bounds, row)) candidate = next_[candidate];
    found[row] = candidate;
    if (candidate != no_row) matches.states[row] = Match::Remembered;
  }
  matches.values = gather_as(result_, values_, found, context_.conventions(), matches.errors);
  return matches;
}

}
