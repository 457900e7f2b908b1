#include "keyed/loaded_table.h"

#include <algorithm>
#include <numeric>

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
  group(exact_keys(values_.fields(), equal_columns, context.conventions()).encode(values_));
  for (Test& test : tests_) {
    if (test.field && test.comparison != Comparison::Unequal && !order_.empty())
      choose_best(test, {0, 0, order_.size()});
  }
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

void LoadedTable::group(const Column& keys) {
  const Selection ids = equal_keys_.insert(keys.cells<Text>());
  starts_.assign(equal_keys_.size() + 1, 0);
  for (const std::uint32_t id : ids) ++starts_[id];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  order_.resize(ids.size());
  for (std::uint32_t row = ids.size(); row-- > 0;) order_[--starts_[ids[row]]] = row;
}

std::uint32_t LoadedTable::choose_best(Test& test, Node node) {
  const auto is_better = [&, cells = test.column.cells<Text>()](std::uint32_t a, std::uint32_t b) {
    const int order = compare_keys(cells[a], cells[b]);
    return order != 0 && holds(test.comparison, order);
  };
  const std::uint32_t best =
      node.is_leaf() ? *std::min_element(order_.data() + node.begin, order_.data() + node.end, is_better)
                     : std::min({choose_best(test, node.lower()), choose_best(test, node.upper())}, is_better);
  if (test.best.size() <= node.number) test.best.resize(node.number + 1);
  return test.best[node.number] = best;
}

bool LoadedTable::passes(std::size_t test, std::uint32_t candidate, const Search& search) const {
  const auto& [comparison, column, field, best] = tests_[test];
  if (!field) return column.is_null(candidate) == (comparison == Comparison::IsNull);
  return holds(comparison,
               compare_keys(column.cells<Text>()[candidate], search.bounds[test].cells<Text>()[search.row]));
}

/// Skips the nodes whose best rows fail, which in a table of ascending ranges are all but a few.
std::uint32_t LoadedTable::first_match(Node node, const Search& search) const {
  const Node shared{0, std::max(node.begin, search.begin), std::min(node.end, search.end)};
  if (shared.begin >= shared.end) return no_row;
  if (shared.is_leaf()) {
    for (std::size_t at = shared.begin; at < shared.end; ++at) {
      std::size_t test = 0;
      while (test < tests_.size() && passes(test, order_[at], search)) ++test;
      if (test == tests_.size()) return order_[at];
    }
    return no_row;
  }
  for (std::size_t test = 0; test < tests_.size(); ++test) {
    if (!tests_[test].best.empty() && !passes(test, tests_[test].best[node.number], search)) return no_row;
  }
  const std::uint32_t found = first_match(node.lower(), search);
  return found != no_row ? found : first_match(node.upper(), search);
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
    const std::uint32_t id = found[row];
    if (id != no_row) found[row] = first_match({0, 0, order_.size()}, {bounds, row, starts_[id], starts_[id + 1]});
    if (found[row] != no_row) matches.states[row] = Match::Remembered;
  }
  matches.values = gather_as(result_, values_, found, context_.conventions(), matches.errors);
  return matches;
}

}
