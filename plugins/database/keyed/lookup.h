#pragma once

#include "keyed/statements.h"
#include "samovar/sdk/compare.h"
#include "samovar/sdk/gather.h"

namespace samovar::database {

enum class Match : std::uint8_t { None, Found, Remembered };

/// The first match of each of some rows.
struct Matches {
  Batch values;  ///< A row for each, of nulls where there is no match. Without a layout if none is known yet.
  std::vector<Match> states;
  RowErrors errors;

  bool has(std::size_t row) const { return states[row] != Match::None; }
};

/// The given rows of a result, converted to the types of `layout`. A result without a layout has no rows.
Batch gather_as(const Layout& layout, const Batch& result, const Selection& rows, const Conventions& conventions,
                RowErrors& errors);

/// Runs a query on arrays whose last column numbers the rows from 1, as if it had run for each row. Empty if the server
/// refuses it, which leaves the transaction usable.
std::optional<Outcome> run_on_arrays(Connection& connection, Statement& query, const Batch& parameters);

/// Asks the server for the matches of many rows in one round trip. A refusal is the error of the row that caused it,
/// and leaves the transaction usable.
class Lookup {
 public:
  /// The values come in the layout `result`, or if that is null, in the server's.
  Lookup(Table& table, Layout fields, Select select, Layout result, const Conventions& conventions);

  Matches find(const Batch& rows);
  /// Such as: no row of orders matches id = '7'.
  std::string describe_miss(const Batch& rows, std::size_t row) const { return "no row" + describe(rows, row); }

 private:
  std::string describe(const Batch& rows, std::size_t row) const;
  std::optional<Outcome> ask_at_once(const Batch& rows);

  Table& table_;
  Layout fields_;
  Select select_;
  Layout result_;
  const Conventions& conventions_;
  BoundStatement for_rows_;
  std::optional<BatchStatement> for_batches_;  ///< Dropped if the server refuses it where it takes single rows.
};

/// Tells which fields differ from what a Lookup found. The engine compares them, exactly (insert-update-change-test).
class ChangeTest {
 public:
  /// Whose type the other side is converted to.
  enum class Rules { Column, Field };

  /// The matches have the columns of `values` in their order, from `offset` on.
  ChangeTest(std::vector<Assignment> values, std::size_t offset, Rules rules, const Conventions& conventions)
      : values_(std::move(values)), offset_(offset), rules_(rules), conventions_(conventions) {}

  /// For each row with a match, the `weights` of the values that differ, joined by OR; each weighs 1 if none are given.
  /// A value that does not convert is added to the errors of `matches`.
  std::vector<std::uint8_t> differences(const Batch& rows, Matches& matches,
                                        const std::vector<std::uint8_t>& weights = {});

 private:
  std::vector<Assignment> values_;
  std::size_t offset_;
  Rules rules_;
  const Conventions& conventions_;
  std::vector<Comparator> comparators_;
};

}
