#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "samovar/column.h"
#include "samovar/sdk/context.h"

namespace SAMOVAR_API samovar {

/// Unless noted, nulls are skipped and a group without values gives null.
enum class Aggregation {
  CountRows,  ///< Nulls too. The counts are Integers, and 0 without values.
  CountValues,
  CountDistinct,    ///< Case counts; BigNumbers compare by value.
  Sum,              ///< Of the subject's type if that is numeric, else a Number. Numbers add in row order.
  Average,          ///< Typed as Sum. An Integer is cut towards zero; a BigNumber has 34 digits.
  Deviation,        ///< Of the population.
  SampleDeviation,  ///< NaN for one value.
  Percentile,       ///< Interpolated at rank p(n+1). NaN without values.
  NearestRank,      ///< The value at rank pn, rounded up.
  AveragedRank,     ///< As NearestRank, but halfway to the next value if pn is whole.
  Min,              ///< Under the subject's case rule and collator, whatever its direction.
  MinOrLazyNull,    ///< Null if any value is a lazy one that was read as empty text.
  MinOrNull,        ///< Null if any value is.
  Max,
  FirstValue,
  LastValue,
  FirstRow,  ///< Null or not.
  LastRow,
  Concat,         ///< The values as text. The separator only follows text that is not empty. Never null.
  Join,           ///< The values as text, with the separator between them.
  JoinWithNulls,  ///< As Join, but a null after the first value is written "null".
};

struct AggregateRule {
  Aggregation kind = Aggregation::CountRows;
  double percent = 50;
  std::string separator{};
  bool empty_is_null = false;  ///< An empty String counts as null.
  bool as_number = false;      ///< The subject is converted to a Number first.
};

/// The group of each of some rows. Groups are numbered from 0, and `count` never falls until a `finish`.
struct Groups {
  std::span<const std::uint32_t> ids;
  std::size_t count = 0;
};

/// One aggregate of one field, for any number of groups at once. For one thread.
///
/// The percentiles and CountDistinct, whose state grows with the rows, spill under the run's budget by themselves.
class Aggregate {
 public:
  class State;

  Aggregate(const AggregateRule& rule, const ValueMeta& subject, StepContext& context);
  Aggregate(Aggregate&&) noexcept;
  ~Aggregate();

  /// Of the results.
  Type type() const;
  /// The bytes held for the groups.
  std::size_t memory() const;

  /// Throws a Data error if a value does not convert. CountRows does not look at `values`.
  void add(const Column& values, Groups groups);
  /// `add` that returns, for each row, its group's result so far. Only for counts of rows or values, sums, averages,
  /// deviations and texts.
  Column add_running(const Column& values, Groups groups);
  /// One result for each of `count` groups; then it starts afresh. Throws if an Integer sum is outside 64 bits.
  Column finish(std::size_t count);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}
