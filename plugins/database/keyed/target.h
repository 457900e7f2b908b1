#pragma once

#include "keyed/lookup.h"
#include "keyed/overlap.h"

namespace samovar::database {

/// What is to be done for one row.
struct RowPlan {
  std::uint8_t changes = 0;              ///< A bit for each of the target's changes, which are made from the lowest up.
  bool was_read = false;                 ///< It counts as input.
  std::optional<std::int64_t> result{};  ///< The value that the step adds to the row. A generated key lands here.
  std::optional<RowError> error{};       ///< The row is rejected, and nothing is written for it.

  std::uint32_t repeats = no_row;  ///< The earlier, equal row whose write should leave nothing to do for this one.

  bool writes() const { return changes != 0 && !error; }
};

class Target;

/// What is to be done for some consecutive rows, as the table stands before the first of them.
struct Plan {
  Plan(Target& to, Batch rows) : target(&to), values(std::move(rows)), rows(values.rows()) {}

  /// Marks the rows as read and takes over their errors.
  void note(const Matches& matches);
  /// Drops the rows from `count` on.
  void shorten(std::size_t count);
  /// The rows from `first` up to `end` that repeat an earlier one.
  Selection repeats(std::size_t first, std::size_t end) const;

  Target* target;
  Batch values;  ///< In the target's layout.
  std::vector<RowPlan> rows;
};

/// All that a step does to one table.
struct TargetSpec {
  Layout fields;
  /// Every change is to rows that agree with the equalities among its keys.
  Select select;
  /// An INSERT comes first, so that in bulk it cannot take a unique value which a later row only sets free.
  std::vector<Change> changes;
  Layout result{};  ///< See Lookup.
};

/// A table that a step looks rows up in and changes.
class Target {
 public:
  Target(Connection& connection, std::string table, TargetSpec spec, const Conventions& conventions);
  Target(const Target&) = delete;
  Target& operator=(const Target&) = delete;

  Table& table() { return table_; }
  Lookup& lookup() { return lookup_; }
  const std::vector<Change>& changes() const { return spec_.changes; }
  const Overlap& overlap();

  /// Makes the changes of the rows from `first` up to `end` one row after another. It stops after a refused row, which
  /// gets the error, and returns where it stopped.
  std::size_t write_in_order(Plan& plan, std::size_t first, std::size_t end);
  /// Makes each change for all those rows at once. None of them may overlap another. A refusal throws, and then the
  /// caller must roll back.
  void write_in_bulk(Plan& plan, std::size_t first, std::size_t end);
  /// Whether the server would refuse the same rows, none of which overlap, if all inserts came before all updates.
  bool commutes(const Plan& plan, std::size_t first, std::size_t end);
  /// Writes such rows in that order. Each refused row gets its error, and no row is inserted twice.
  void write_by_kind(Plan& plan, std::size_t first, std::size_t end);

 private:
  struct Writer {
    BoundStatement for_rows;
    BatchStatement for_batches;
    std::unique_ptr<Inserter> inserter{};
  };

  std::size_t write_run(Plan& plan, std::size_t change, const Selection& rows, OnRefusal on_refusal);

  Table table_;
  TargetSpec spec_;
  Lookup lookup_;
  std::vector<Writer> writers_;
  std::optional<Overlap> overlap_;
};

}
