#include "keyed/lookup.h"

#include <algorithm>

#include "connection/session.h"
#include "samovar/error.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/keys.h"

namespace samovar::database {

Batch gather_as(const Layout& layout, const Batch& result, const Selection& rows, const Conventions& conventions,
                RowErrors& errors) {
  std::vector<Column> columns;
  columns.reserve(layout->size());
  for (std::size_t index = 0; index < layout->size(); ++index) {
    const Type type = (*layout)[index].type;
    Column column = result.empty() ? Column::constant(type, {}, rows.size()) : gather(result.column(index), rows);
    if (column.type() != type) column = Converter(result.fields()[index], type, conventions).convert(column, errors);
    columns.push_back(std::move(column));
  }
  return {layout, std::move(columns), rows.size()};
}

std::optional<Outcome> run_on_arrays(Connection& connection, Statement& query, const Batch& parameters) {
  Outcome outcome;
  if (connection.probe([&] { outcome = query.run(parameters); })) return {};
  outcome.counts.assign(parameters.rows(), 0);
  const auto numbers = outcome.rows.columns().back().cells<std::int64_t>();
  if (!std::is_sorted(numbers.begin(), numbers.end())) return {};
  for (const std::int64_t number : numbers) ++outcome.counts[number - 1];
  return outcome;
}

Lookup::Lookup(Table& table, Layout fields, Select select, Layout result, const Conventions& conventions)
    : table_(table),
      fields_(std::move(fields)),
      select_(std::move(select)),
      result_(std::move(result)),
      conventions_(conventions),
      for_rows_(prepare_for_rows(table, *fields_, select_)),
      for_batches_(std::in_place, table, fields_, select_) {}

std::string Lookup::describe(const Batch& rows, std::size_t row) const {
  const KeyEncoder keys(*fields_, fields_of(select_.keys), conventions_);
  return fmt::format(" of {} matches {}", table_.name(), keys.describe(rows, row));
}

std::optional<Outcome> Lookup::ask_at_once(const Batch& rows) {
  const BoundStatement* query = for_batches_ && rows.rows() >= few_rows ? for_batches_->for_rows(rows) : nullptr;
  if (query == nullptr) return {};
  auto outcome = run_on_arrays(table_.connection(), *query->statement, query->parameters.of(rows));
  if (outcome) return outcome;
  outcome = for_rows_.run_each(rows, OnRefusal::Continue);
  if (outcome->refused.empty()) for_batches_.reset();
  return outcome;
}

Matches Lookup::find(const Batch& rows) {
  std::optional<Outcome> outcome = ask_at_once(rows);
  if (!outcome) outcome = for_rows_.run_each(rows, OnRefusal::Continue);

  Matches matches{{}, std::vector<Match>(rows.rows()), std::move(outcome->refused)};
  Selection first(rows.rows(), no_row);
  std::uint32_t next = 0;
  for (std::size_t row = 0; row < rows.rows(); next += outcome->counts[row++]) {
    if (outcome->counts[row] > 1) matches.errors.add(row, "", "more than one row" + describe(rows, row));
    if (outcome->counts[row] != 1) continue;
    first[row] = next;
    matches.states[row] = Match::Found;
  }
  if (!result_ && !outcome->rows.empty()) {
    const auto fields = outcome->rows.fields().begin();
    result_ = make_layout(RowMeta({fields, fields + static_cast<std::ptrdiff_t>(select_.columns.size())}));
  }
  if (result_) matches.values = gather_as(result_, outcome->rows, first, conventions_, matches.errors);
  return matches;
}

std::vector<std::uint8_t> ChangeTest::differences(const Batch& rows, Matches& matches,
                                                  const std::vector<std::uint8_t>& weights) {
  std::vector<std::uint8_t> sums(rows.rows());
  if (std::all_of(matches.states.begin(), matches.states.end(), [](Match one) { return one == Match::None; }))
    return sums;
  std::vector<std::int8_t> order(rows.rows());
  RowErrors errors;
  for (std::size_t index = 0; index < values_.size(); ++index) {
    std::pair<const Batch*, std::size_t> left{&matches.values, offset_ + index};
    std::pair<const Batch*, std::size_t> right{&rows, values_[index].field};
    if (rules_ == Rules::Field) std::swap(left, right);
    if (index == comparators_.size()) {
      comparators_.emplace_back(left.first->fields()[left.second], right.first->fields()[right.second], conventions_);
    }
    comparators_[index].differ(left.first->column(left.second), right.first->column(right.second), order, errors);
    const std::uint8_t weight = weights.empty() ? 1 : weights[index];
    for (std::size_t row = 0; row < order.size(); ++row) sums[row] |= order[row] != 0 && matches.has(row) ? weight : 0;
  }
  for (RowError& error : errors.list()) {
    if (matches.has(error.row)) matches.errors.add(std::move(error));
  }
  return sums;
}

}
