#pragma once

#include "keyed/row_cache.h"

namespace samovar::database {

/// A whole table in memory, for the steps that are told to load it. The engine compares the keys, exactly, and null is
/// a value below all others (db-lookup-load-all-differs-from-query).
class LoadedTable {
 public:
  static bool can_compare(const std::vector<Condition>& keys);

  /// Reads the table. `fields` are those of the rows to come, and `result` is the layout of the matches.
  LoadedTable(const Table& table, const RowMeta& fields, const Select& select, Layout result, StepContext& context);

  Matches find(const Batch& rows) const;

 private:
  /// A condition other than equality, with the column as keys.
  struct Test {
    Comparison comparison;
    Column column;
    std::optional<KeyEncoder> field;
  };

  Batch read(const Table& table, const Select& select);
  void add_tests(const Batch& all, std::size_t column, const RowMeta& fields, const Condition& key);
  void chain(const Column& keys);
  bool passes(std::uint32_t candidate, const std::vector<Column>& bounds, std::size_t row) const;

  StepContext& context_;
  Reservation reservation_;
  Layout result_;
  Batch values_;
  std::optional<KeyEncoder> equal_fields_;
  KeyTable equal_keys_;
  Selection first_;  ///< By key id, the first row with that key.
  Selection next_;   ///< By row, the next row with its key.
  std::vector<Test> tests_;
};

}
