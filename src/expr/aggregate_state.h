#pragma once

#include "samovar/expr/aggregate.h"
#include "samovar/sdk/large_vector.h"

namespace samovar {

/// What an Aggregate keeps for its groups. Values arrive converted to the type that the state was made for.
class Aggregate::State {
 public:
  explicit State(Type result_type) : type_(result_type) {}
  virtual ~State() = default;

  Type type() const { return type_; }
  virtual std::size_t memory() const = 0;
  virtual void add(const Column& values, Groups groups) = 0;
  virtual Column add_running(const Column& values, Groups groups);
  virtual Column finish(std::size_t count) = 0;

 private:
  Type type_;
};

using AggregateState = std::unique_ptr<Aggregate::State>;

/// Counts, sums, averages, deviations and texts.
AggregateState make_fold(const AggregateRule& rule, const ValueMeta& subject);
/// The aggregates that choose one of the values.
AggregateState make_pick(Aggregation kind, const ValueMeta& subject, const Conventions& conventions);
AggregateState make_percentile(const AggregateRule& rule, StepContext& context);
AggregateState make_distinct_count(const ValueMeta& subject, StepContext& context);

/// Calls `visit(state, row)` for each row with its group's state, which it has asked the cache for some rows earlier.
template <class GroupState, class Visit>
void visit_groups(LargeVector<GroupState>& states, Groups groups, Visit visit) {
  constexpr std::size_t lookahead = 16;
  states.resize(groups.count);
  GroupState* const first = states.data();
  for (std::size_t row = 0; row < groups.ids.size(); ++row) {
    if (row + lookahead < groups.ids.size()) __builtin_prefetch(first + groups.ids[row + lookahead], 1);
    visit(first[groups.ids[row]], row);
  }
}

/// Column::is_null without its look at laziness for each row.
class NullTest {
 public:
  explicit NullTest(const Column& column) : bits_(column.validity()) {}
  bool operator()(std::size_t row) const { return bits_ != nullptr && (bits_[row / 64] >> (row % 64) & 1) == 0; }

 private:
  const std::uint64_t* bits_;
};

}
