#include "keyed/target.h"

#include "samovar/error.h"

namespace samovar::database {
namespace {

void take_keys(Plan& plan, const Selection& rows, const Outcome& outcome) {
  for (std::size_t at = 0; at < outcome.keys.size(); ++at) {
    RowPlan& row = plan.rows[rows[at]];
    row.result = outcome.keys[at];
    if (!row.result && !row.error) fail(ErrorKind::Failure, "the server generated no key for a new row");
  }
}

/// The rows that need the change, from `first` up to `end`.
Selection rows_with(const Plan& plan, std::size_t change, std::size_t first, std::size_t end) {
  Selection rows;
  for (std::size_t row = first; row < end; ++row) {
    if (plan.rows[row].writes() && (plan.rows[row].changes >> change & 1) != 0) rows.push_back(row);
  }
  return rows;
}

/// The end of the rows from `first` on that one statement serves, or else of that row.
std::size_t end_of_run(const Plan& plan, std::size_t first, std::size_t end) {
  const std::uint8_t changes = plan.rows[first].changes;
  std::size_t row = first + 1;
  while (std::has_single_bit(changes) && row < end && (!plan.rows[row].writes() || plan.rows[row].changes == changes))
    ++row;
  return row;
}

Batch values_of(const Plan& plan, const Selection& rows) {
  const bool adjacent = rows.back() - rows.front() + 1 == rows.size();
  if (!adjacent) return gather(plan.values, rows);
  return rows.size() == plan.values.rows() ? plan.values : plan.values.slice(rows.front(), rows.size());
}

}

void Plan::note(const Matches& matches) {
  for (std::size_t row = 0; row < rows.size(); ++row) rows[row].was_read = matches.states[row] != Match::Remembered;
  for (RowError& error : matches.errors.first_per_row()) rows[error.row].error = error;
}

void Plan::shorten(std::size_t count) {
  rows.resize(count);
  values = values.slice(0, count);
}

Selection Plan::repeats(std::size_t first, std::size_t end) const {
  Selection found;
  for (std::size_t row = first; row < end; ++row) {
    if (rows[row].repeats != no_row) found.push_back(row);
  }
  return found;
}

Target::Target(Connection& connection, std::string table, TargetSpec spec, const Conventions& conventions)
    : table_(connection, std::move(table)),
      spec_(std::move(spec)),
      lookup_(table_, spec_.fields, spec_.select, spec_.result, conventions) {
  for (const Change& change : spec_.changes) {
    writers_.push_back({prepare_for_rows(table_, *spec_.fields, change), {table_, spec_.fields, change}});
    if (change.kind != Change::Kind::Insert || change.returns_key) continue;
    Writer& writer = writers_.back();
    writer.inserter =
        connection.inserter(table_.name(), columns_of(change.values), writer.for_rows.parameters.fields());
  }
}

const Overlap& Target::overlap() {
  if (!overlap_) overlap_.emplace(table_, *spec_.fields, spec_.select.keys, spec_.changes);
  return *overlap_;
}

std::size_t Target::write_run(Plan& plan, std::size_t change, const Selection& rows, OnRefusal on_refusal) {
  const Outcome outcome = writers_[change].for_rows.run_each(values_of(plan, rows), on_refusal);
  for (const RowError& error : outcome.refused.list()) plan.rows[rows[error.row]].error = error;
  take_keys(plan, rows, outcome);
  return outcome.refused.empty() ? no_row : rows[outcome.refused.list().front().row];
}

std::size_t Target::write_in_order(Plan& plan, std::size_t first, std::size_t end) {
  for (std::size_t next = 0; first < end; first = next) {
    next = end_of_run(plan, first, end);
    for (std::size_t change = 0; change < writers_.size(); ++change) {
      const Selection rows = rows_with(plan, change, first, next);
      const std::size_t refused = rows.empty() ? no_row : write_run(plan, change, rows, OnRefusal::Stop);
      if (refused != no_row) return refused + 1;
    }
  }
  return end;
}

void Target::write_in_bulk(Plan& plan, std::size_t first, std::size_t end) {
  for (std::size_t change = 0; change < writers_.size(); ++change) {
    const Selection rows = rows_with(plan, change, first, end);
    if (rows.empty()) continue;
    Writer& writer = writers_[change];
    const Batch values = values_of(plan, rows);
    if (writer.inserter) {
      writer.inserter->insert(writer.for_rows.parameters.of(values));
    } else {
      const BoundStatement* at_once = writer.for_batches.for_rows(values);
      take_keys(plan, rows, (at_once != nullptr ? *at_once : writer.for_rows).run(values));
    }
  }
}

bool Target::commutes(const Plan& plan, std::size_t first, std::size_t end) {
  std::size_t needed = 0;
  for (std::size_t row = first; row < end; ++row) {
    if (!plan.rows[row].writes()) continue;
    if (!std::has_single_bit(plan.rows[row].changes)) return false;
    needed |= plan.rows[row].changes;
  }
  for (std::size_t change = 0; change < writers_.size(); ++change) {
    const Change::Kind kind = spec_.changes[change].kind;
    if ((needed >> change & 1) == 0 || kind == Change::Kind::Insert) continue;
    // There is a statement for batches only where no unique value changes.
    if (kind == Change::Kind::Delete || writers_[change].for_batches.for_rows(plan.values) == nullptr) return false;
  }
  return true;
}

void Target::write_by_kind(Plan& plan, std::size_t first, std::size_t end) {
  for (std::size_t change = 0; change < writers_.size(); ++change) {
    const Selection rows = rows_with(plan, change, first, end);
    if (rows.empty()) continue;
    const Batch values = values_of(plan, rows);
    const BoundStatement* at_once = writers_[change].for_batches.for_rows(values);
    if (at_once != nullptr && !table_.connection().attempt([&] { at_once->run(values); })) continue;
    write_run(plan, change, rows, OnRefusal::Continue);
  }
}

}
