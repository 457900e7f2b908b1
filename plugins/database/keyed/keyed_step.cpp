#include "keyed/keyed_step.h"

#include <algorithm>

#include "samovar/sdk/key_table.h"

namespace samovar::database {
namespace {

/// How many rows come before the first that may see an earlier one's write.
std::size_t independent_rows(const std::vector<RowPlan>& rows, const std::vector<std::uint64_t>& groups) {
  KeyTable written;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const Text group({reinterpret_cast<const char*>(&groups[row]), sizeof groups[row]});
    const bool wide = groups[row] == Overlap::any;
    if (wide ? written.size() > 0 : written.find(group) != no_row) return row;
    if (!rows[row].writes()) continue;
    if (wide) return row + 1;
    written.insert(group);
  }
  return rows.size();
}

}

void KeyedStep::set_up(const std::string& connection, Manner manner) {
  connection_.emplace(context(), connection);
  manner_ = manner;
}

std::string KeyedStep::table_name(const VarText& schema, const VarText& table) {
  return connection_->dialect().table(context().expand(schema), context().expand(table));
}

void KeyedStep::use_fields(const std::vector<std::size_t>& fields) {
  used_fields_.insert(used_fields_.end(), fields.begin(), fields.end());
}

void KeyedStep::open() {
  connection_->open();
  commits_.emplace(*connection_, manner_.commit_size, Commits::Zero::Autocommit);
}

void KeyedStep::run(Streams& streams) {
  commits_->guard([&] {
    while (const auto input = streams.take()) process(streams, *input);
  });
}

void KeyedStep::close() { commits_->finish(); }

Batch KeyedStep::output(const Batch& input, const Column& /*results*/) { return input.extended(output_layout(), {}); }

Batch KeyedStep::resolved(const Batch& input, RowErrors& errors) const {
  std::vector<Column> columns = input.columns();
  for (const std::size_t field : used_fields_) {
    RowErrors found;
    const Column values = columns[field].resolve(found);
    // A column that converts stays lazy, with what it holds beyond its values.
    if (!found.empty()) columns[field] = values;
    for (RowError& error : found.list()) errors.add(std::move(error));
  }
  return {input.layout(), std::move(columns), input.rows()};
}

void KeyedStep::process(Streams& streams, const Batch& input) {
  RowErrors errors;
  const Batch rows = resolved(input, errors);
  Progress progress{streams, input};
  const auto work_up_to = [&](std::size_t end) {
    while (progress.results.size() < end) {
      const std::size_t first = progress.results.size();
      Plan planned = plan(rows.slice(first, std::min(window_, end - first)));
      const bool independent = cut(planned);
      before_writing(planned);
      carry_out(planned, independent, progress);
      after_writing(planned);
    }
  };
  for (const RowError& error : errors.first_per_row()) {
    work_up_to(error.row);
    pass_or_reject({.error = error}, progress);
  }
  work_up_to(input.rows());
  streams.put(filter(output(input, progress.results.finish()), progress.passed));
}

/// Drops the rows whose plan may be stale, and sizes the next window so that few lookups are wasted. Returns whether
/// the remaining rows may be written in any order.
bool KeyedStep::cut(Plan& plan) {
  const std::size_t planned = plan.rows.size();
  // A row on its own is the plain way, for which the catalogue is not even read.
  const bool apart = planned > 1 && plan.target->overlap().tells_apart();
  const std::size_t count =
      independent_rows(plan.rows, planned > 1 ? plan.target->overlap().groups(plan.values) : std::vector{Overlap::any});
  if (!manner_.looks_up && count < few_rows) {
    window_ = std::max(2 * planned, 8 * few_rows);
    return false;
  }
  if (count < planned) {
    window_ = apart ? 2 * count : count;
    plan.rows.resize(count);
    plan.values = plan.values.slice(0, count);
  } else if (!plan.rows.back().writes() || apart || (window_ == 1 && plan.target->overlap().tells_apart())) {
    window_ = std::max(window_, 2 * count);
  }
  return apart;
}

bool KeyedStep::may_write_in_bulk(Target& target) {
  // Copies that commit each row hold no locks, and so cannot deadlock.
  if (!connection_->in_transaction() && context().copies() > 1) return false;
  // An undone attempt uses up sequence values, which shows if the run goes on after a refusal.
  return target.table().shape().repeatable || !context().has_error_hop();
}

/// The end of the rows from `first` on that can be written before anything must be committed or reported, and how many
/// of them write.
std::pair<std::size_t, std::size_t> KeyedStep::next_chunk(const Plan& plan, std::size_t first) const {
  // If a rejected row ends the run, what was written after it must be undone with the transaction.
  const bool skips_errors = context().has_error_hop() && connection_->in_transaction();
  const std::size_t room = std::min(commits_->room(), stride_);
  std::size_t end = first;
  std::size_t writes = 0;
  while (end < plan.rows.size() && writes < room) {
    const RowPlan& row = plan.rows[end++];
    if (row.error && !skips_errors) break;
    writes += row.writes() ? 1 : 0;
  }
  return {end, writes};
}

void KeyedStep::carry_out(Plan& plan, bool independent, Progress& progress) {
  for (std::size_t first = 0; first < plan.rows.size();) {
    auto [end, writes] = next_chunk(plan, first);
    if (!independent || writes < few_rows || !may_write_in_bulk(*plan.target)) {
      end = plan.target->write_in_order(plan, first, end);
    } else if (!plan.target->write_in_bulk(plan, first, end)) {
      independent = plan.target->table().shape().repeatable;
      stride_ = writes / 2;
      continue;
    }
    if (!plan.rows[end - 1].error) stride_ = std::max(stride_, 2 * writes);
    report(plan, first, end, progress);
    first = end;
  }
}

void KeyedStep::report(const Plan& plan, std::size_t first, std::size_t end, Progress& progress) {
  const std::uint8_t insert = plan.target->changes().front().kind == Change::Kind::Insert ? 1 : 0;
  std::int64_t read = 0;
  std::int64_t inserted = 0;
  std::int64_t updated = 0;
  std::size_t written = 0;
  for (std::size_t index = first; index < end; ++index) {
    const RowPlan& row = plan.rows[index];
    read += row.was_read ? 1 : 0;
    if (!row.writes()) continue;
    ++written;
    inserted += row.changes & insert;
    // The statement that ends a dimension's old version is part of inserting the new one.
    updated += std::max(0, std::popcount(row.changes) - 2 * (row.changes & insert));
  }
  // Without a transaction the rows are in the table already, even if a rejected one now ends the run.
  if (!connection_->in_transaction()) commits_->wrote(std::exchange(written, 0));
  context().count(Counter::Input, read);
  context().count(Counter::Output, inserted);
  context().count(Counter::Updated, updated);
  for (std::size_t index = first; index < end; ++index) pass_or_reject(plan.rows[index], progress);
  if (written > 0) commits_->wrote(written);
}

void KeyedStep::pass_or_reject(const RowPlan& row, Progress& progress) const {
  const std::size_t index = progress.results.size();
  if (row.error) {
    RowError error = *row.error;
    error.row = index;
    progress.streams.reject(progress.input, error);
  }
  if (!row.error || manner_.passes_rejected) progress.passed.push_back(index);
  if (row.result) {
    progress.results.append_cell(*row.result);
  } else {
    progress.results.append_null();
  }
}

}
