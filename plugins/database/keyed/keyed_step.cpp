#include "keyed/keyed_step.h"

#include <algorithm>

#include "keyed/row_cache.h"
#include "samovar/sdk/key_table.h"

namespace samovar::database {
namespace {

/// How many rows come before the first that may see an earlier one's write. A row that `is_repeat` of that one does not
/// count, and is marked.
std::size_t independent_rows(std::vector<RowPlan>& rows, const std::vector<std::uint64_t>& groups,
                             const std::function<bool(std::size_t row, std::size_t earlier)>& is_repeat) {
  KeyTable written;
  Selection writers;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const Text group({reinterpret_cast<const char*>(&groups[row]), sizeof groups[row]});
    if (groups[row] == Overlap::any) {
      if (!writers.empty()) return row;
      if (rows[row].writes()) return row + 1;
    } else if (const std::uint32_t id = written.find(group); id != no_row) {
      if (!rows[row].writes() || !is_repeat(row, writers[id])) return row;
      rows[row] = {.repeats = writers[id]};
    } else if (rows[row].writes()) {
      written.insert(group);
      writers.push_back(row);
    }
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
  connection_->open_later();
  commits_.emplace(*connection_, manner_.commit_size, Commits::Zero::Autocommit);
}

void KeyedStep::run(Streams& streams) {
  commits_->guard([&] {
    while (const auto input = take_ready(streams, context(), context().batch_rows())) process(streams, *input);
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
      const Batch window = rows.slice(first, std::min(window_, end - first));
      Plan planned = plan(window);
      const bool independent = cut(planned, window);
      before_writing(planned);
      carry_out(planned, window, independent, progress);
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
bool KeyedStep::cut(Plan& plan, const Batch& rows) {
  const std::size_t planned = plan.rows.size();
  // A row on its own is the plain way, for which the catalogue is not even read.
  const bool apart = planned > 1 && plan.target->overlap().tells_apart();
  std::optional<Column> contents;
  const auto is_repeat = [&](std::size_t row, std::size_t earlier) {
    // A wrong guess is undone, which must not show.
    if (!manner_.looks_up || !expects_repeats_ || !may_write_in_bulk(*plan.target)) return false;
    if (!manner_.remembers && !plan.target->table().shape().repeatable) return false;
    if (!contents) contents = exact_keys(rows.fields(), used_fields_, conventions()).encode(rows);
    return contents->cells<Text>()[row] == contents->cells<Text>()[earlier];
  };
  const std::size_t count = independent_rows(
      plan.rows, planned > 1 ? plan.target->overlap().groups(plan.values) : std::vector{Overlap::any}, is_repeat);
  if (!manner_.looks_up && count < few_rows) {
    window_ = std::max(2 * planned, 8 * few_rows);
    return false;
  }
  if (count < planned) {
    window_ = apart ? 2 * count : count;
    plan.shorten(count);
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

bool KeyedStep::may_join_commits(Target& target) {
  // Several copies, or a tiny commit size, tell of writers that must not hold locks for long.
  if (context().copies() > 1 || manner_.commit_size < static_cast<std::int64_t>(few_rows)) return false;
  return target.table().shape().repeatable && !target.table().shape().defers;
}

KeyedStep::Chunk KeyedStep::next_chunk(const Plan& plan, std::size_t first, bool joins_commits) const {
  std::size_t sound_writes = 0;
  for (std::size_t row = first; joins_commits && row < plan.rows.size() && !plan.rows[row].error; ++row) {
    sound_writes += plan.rows[row].writes() ? 1 : 0;
  }
  const std::size_t room = std::min(commits_->joined_room(std::min(sound_writes, stride_)), stride_);
  Chunk chunk{first, first};
  while (chunk.end < plan.rows.size() && chunk.writes < room) {
    const RowPlan& row = plan.rows[chunk.end++];
    // If a rejected row ends the run, what was written after it must be undone with the transaction.
    if (row.error && !skips_errors()) break;
    chunk.writes += row.writes() ? 1 : 0;
  }
  return chunk;
}

void KeyedStep::carry_out(Plan& plan, const Batch& rows, bool independent, Progress& progress) {
  for (std::size_t first = 0; first < plan.rows.size();) {
    const bool in_bulk = independent && may_write_in_bulk(*plan.target);
    Chunk chunk = next_chunk(plan, first, in_bulk && stride_ >= few_rows && may_join_commits(*plan.target));
    if (!(in_bulk && chunk.writes >= few_rows) && plan.repeats(first, chunk.end).empty()) {
      chunk.end = write_singly(plan, chunk, independent);
    } else if (!write_in_bulk(plan, rows, chunk)) {
      independent = plan.target->table().shape().repeatable;
      stride_ = std::max<std::size_t>(chunk.writes / 2, 1);
      if (const Selection repeats = plan.repeats(first, plan.rows.size()); !repeats.empty()) {
        window_ = std::max<std::size_t>(2 * stride_, few_rows);
        plan.shorten(repeats.front());
      }
      continue;
    }
    if (!plan.rows[chunk.end - 1].error) stride_ = std::max(stride_, 2 * chunk.writes);
    report(plan, first, chunk.end, progress);
    first = chunk.end;
  }
}

/// If the server refuses anything, all is undone and the result is false.
bool KeyedStep::write_in_bulk(Plan& plan, const Batch& rows, Chunk chunk) {
  return !connection_->attempt([&] {
    plan.target->write_in_bulk(plan, chunk.first, chunk.end);
    settle_repeats(plan, rows, plan.repeats(chunk.first, chunk.end));
  });
}

/// Gives the repeated rows their results, now that the rows which they repeat are written. Throws a Data error if one
/// has something to do after all, as when its values were rounded.
void KeyedStep::settle_repeats(Plan& planned, const Batch& rows, const Selection& repeats) {
  if (repeats.empty()) return;
  const std::vector<RowPlan> checked =
      manner_.remembers ? std::vector<RowPlan>(repeats.size()) : plan(gather(rows, repeats)).rows;
  for (std::size_t index = 0; index < repeats.size(); ++index) {
    RowPlan& row = planned.rows[repeats[index]];
    const RowPlan& original = planned.rows[row.repeats];
    if (checked[index].changes != 0 || checked[index].error) expects_repeats_ = false;
    if (!expects_repeats_ || original.error) fail(ErrorKind::Data, "a repeated row needs a plan of its own");
    row.was_read = checked[index].was_read;
    row.result = manner_.remembers ? original.result : checked[index].result;
  }
}

/// Writes no row twice, and returns where it stopped.
std::size_t KeyedStep::write_singly(Plan& plan, Chunk chunk, bool independent) {
  if (!independent || chunk.writes < few_rows || !skips_errors() ||
      !plan.target->commutes(plan, chunk.first, chunk.end)) {
    return plan.target->write_in_order(plan, chunk.first, chunk.end);
  }
  plan.target->write_by_kind(plan, chunk.first, chunk.end);
  return chunk.end;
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
