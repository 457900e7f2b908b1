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
    Selection best{};  ///< For a condition on order: by node, the row in it that is most likely to pass.
  };
  /// A stretch of `order_`, as a node of the tree of its halves.
  struct Node {
    std::size_t number, begin, end;

    bool is_leaf() const { return end - begin <= 16; }
    Node lower() const { return {2 * number + 1, begin, (begin + end) / 2}; }
    Node upper() const { return {2 * number + 2, (begin + end) / 2, end}; }
  };
  /// A row that is looked up, and the stretch of `order_` with its equal keys.
  struct Search {
    const std::vector<Column>& bounds;
    std::size_t row, begin, end;
  };

  Batch read(const Table& table, const Select& select);
  void add_tests(const Batch& all, std::size_t column, const RowMeta& fields, const Condition& key);
  void group(const Column& keys);
  std::uint32_t choose_best(Test& test, Node node);
  bool passes(std::size_t test, std::uint32_t candidate, const Search& search) const;
  std::uint32_t first_match(Node node, const Search& search) const;

  StepContext& context_;
  Reservation reservation_;
  Layout result_;
  Batch values_;
  std::optional<KeyEncoder> equal_fields_;
  KeyTable equal_keys_;
  Selection order_;   ///< The rows by key id, and then as they were read.
  Selection starts_;  ///< By key id, where its rows start in `order_`; and at last its end.
  std::vector<Test> tests_;
};

}
