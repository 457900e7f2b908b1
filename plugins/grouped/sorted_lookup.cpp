#include "sorted_lookup.h"

#include <algorithm>

#include "columns.h"

namespace samovar::grouped {
namespace {

constexpr std::size_t first_value = 2;
constexpr std::int64_t definition = -1;

Layout layout_of(Type first_type, const RowMeta& values) {
  RowMeta fields({{.name = "sort key", .type = first_type}, {.name = "number", .type = Type::Integer}});
  for (const ValueMeta& field : values) fields.add(field);
  return make_layout(std::move(fields));
}

}

SortedLookup::SortedLookup(StepContext& context, const RowMeta& values, bool asking_defines)
    : asking_defines_(asking_defines),
      entry_layout_(layout_of(Type::Binary, values)),
      answer_layout_(layout_of(Type::Integer, values)),
      by_key_(context, exact_keys(*entry_layout_, {0}, context.conventions())),
      by_number_(context, exact_keys(*answer_layout_, {0}, context.conventions())),
      asking_(context.memory()) {}

void SortedLookup::add_entries(const Column& keys, const Column& numbers, const std::vector<Column>& values) {
  std::vector<Column> columns{keys, numbers};
  columns.insert(columns.end(), values.begin(), values.end());
  by_key_.add(Batch(entry_layout_, std::move(columns), keys.size()));
}

void SortedLookup::define(const Column& keys, const std::vector<Column>& values) {
  add_entries(keys, Column::constant(Type::Integer, definition, keys.size()), values);
  some_values_ = values;
}

void SortedLookup::ask(const Batch& rows, const Column& keys) {
  const Selection none(rows.rows(), no_row);
  std::vector<Column> nulls;
  for (const Column& values : some_values_) nulls.push_back(gather(values, none));
  add_entries(keys, counting_column(static_cast<std::int64_t>(asking_.rows()), rows.rows()), nulls);
  asking_.add(rows);
}

void SortedLookup::match() {
  std::optional<Batch> latest;  // the definition that the next entries may need
  while (std::optional<Batch> entries = by_key_.take()) {
    if (latest) entries = concat(std::vector{*latest, *entries});
    const auto keys = entries->column(0).cells<Text>();
    const auto numbers = entries->column(1).cells<std::int64_t>();
    Selection questions;
    Selection sources;
    std::uint32_t source = latest ? 0 : no_row;
    for (std::uint32_t row = latest ? 1 : 0; row < keys.size(); ++row) {
      if (source != no_row && keys[source] != keys[row]) source = no_row;
      if (numbers[row] != definition) {
        questions.push_back(row);
        sources.push_back(source);
      }
      if (numbers[row] == definition || asking_defines_) source = row;
    }
    latest = source == no_row ? std::nullopt : std::optional(entries->slice(source, 1));
    if (questions.empty()) continue;
    std::vector<Column> columns{gather(entries->column(1), questions)};
    for (std::size_t i = 1; i < entry_layout_->size(); ++i) columns.push_back(gather(entries->column(i), sources));
    by_number_.add(Batch(answer_layout_, std::move(columns), questions.size()));
  }
}

void SortedLookup::answer(const Receiver& receive) {
  match();
  Batch rows;
  std::size_t given = 0;
  while (const std::optional<Batch> answers = by_number_.take()) {
    const std::vector<Column> values(answers->columns().begin() + first_value, answers->columns().end());
    for (std::uint32_t next = 0; next < answers->rows();) {
      if (given == rows.rows()) {
        rows = asking_.take().value();
        given = 0;
      }
      Selection found(std::min(rows.rows() - given, answers->rows() - next));
      for (std::uint32_t& row : found) {
        row = answers->column(1).is_null(next) ? no_row : next;
        ++next;
      }
      receive(rows.slice(given, found.size()), values, found);
      given += found.size();
    }
  }
}

}
