#pragma once

#include <functional>

#include "samovar/sdk/batch_store.h"
#include "samovar/sdk/sorter.h"

namespace samovar::grouped {

/// Looks keys up by sorting, for when a hash table would not fit the budget. Definitions and questions are sorted
/// together by key, which puts each question after its answer; the answers are then sorted back into the order of the
/// rows that asked.
class SortedLookup {
 public:
  /// `values` are the fields that a definition has. With `asking_defines`, a row that asks also defines its key.
  SortedLookup(StepContext& context, const RowMeta& values, bool asking_defines);

  /// The last definition of a key wins. All come before the first question.
  void define(const Column& keys, const std::vector<Column>& values);
  /// Holds the rows until `answer`. `keys` has one for each.
  void ask(const Batch& rows, const Column& keys);

  /// `found` has, for each of `rows`, its row in `values` or `no_row`.
  using Receiver = std::function<void(const Batch& rows, const std::vector<Column>& values, const Selection& found)>;
  /// Gives all the held rows back in their order.
  void answer(const Receiver& receive);

 private:
  void add_entries(const Column& keys, const Column& numbers, const std::vector<Column>& values);
  void match();

  bool asking_defines_;
  Layout entry_layout_;   ///< The key, the number of the row that asks or -1, and the values.
  Layout answer_layout_;  ///< The number of the row that asks, that of the entry found or null, and the values.
  Sorter by_key_;
  Sorter by_number_;
  BatchStore asking_;
  std::vector<Column> some_values_;  ///< Nulls made from them keep lazy values lazy in the sort.
};

}
