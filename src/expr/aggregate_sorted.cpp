// The aggregates that need all the values of a group, and so go through a Sorter.
#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "expr/aggregate_state.h"
#include "samovar/error.h"
#include "samovar/sdk/bounded_keys.h"
#include "samovar/sdk/sorter.h"

namespace samovar {
namespace {

/// Sorts pairs of a group and a value, and counts something for each group.
class SortedPairs : public Aggregate::State {
 public:
  SortedPairs(Type result_type, Type value_type, StepContext& context)
      : State(result_type),
        layout_(
            make_layout(RowMeta({{.name = "group", .type = Type::Integer}, {.name = "value", .type = value_type}}))),
        encoder_(*layout_, {0, 1}, context.conventions()),
        sorter_(context, encoder_) {}

  std::size_t memory() const override { return counts_.capacity() * sizeof(std::int64_t); }

 protected:
  Batch pairs(const Column& values, Groups groups) {
    counts_.resize(groups.count);
    ColumnBuilder ids(Type::Integer, groups.ids.size());
    std::copy(groups.ids.begin(), groups.ids.end(), ids.cells<std::int64_t>().begin());
    return {layout_, {ids.finish(), values}, values.size()};
  }

  Layout layout_;
  KeyEncoder encoder_;
  Sorter sorter_;
  LargeVector<std::int64_t> counts_;
};

class Percentiles final : public SortedPairs {
 public:
  Percentiles(const AggregateRule& rule, StepContext& context)
      : SortedPairs(Type::Number, Type::Number, context), kind_(rule.kind), fraction_(rule.percent / 100) {
    if (!(fraction_ >= 0 && fraction_ <= 1)) {
      fail(ErrorKind::Invalid, "the percentile {} is not between 0 and 100", rule.percent);
    }
  }

  void add(const Column& values, Groups groups) override {
    const Batch all = pairs(values, groups);
    const auto cells = values.cells<double>();
    const NullTest is_null(values);
    Selection ranked;
    for (std::uint32_t row = 0; row < cells.size(); ++row) {
      if (is_null(row) || (kind_ == Aggregation::Percentile && std::isnan(cells[row]))) continue;
      ranked.push_back(row);
      ++counts_[groups.ids[row]];
    }
    if (!ranked.empty()) sorter_.add(filter(all, ranked));
  }

  Column finish(std::size_t count) override {
    counts_.resize(count);
    ColumnBuilder results(Type::Number);
    for (const std::int64_t values : std::exchange(counts_, {})) {
      if (values > 0) {
        results.append_cell(read_group(values));
      } else if (kind_ == Aggregation::Percentile) {
        results.append_cell(std::numeric_limits<double>::quiet_NaN());
      } else {
        results.append_null();
      }
    }
    while (sorter_.take()) {
    }
    sorted_ = {};
    sorted_start_ = group_start_ = 0;
    return results.finish();
  }

 private:
  /// Counted from 1. A fraction lies between two values.
  double rank_among(double count) const {
    if (kind_ == Aggregation::Percentile) return fraction_ * (count + 1);
    const double rank = std::ceil(fraction_ * count);
    return kind_ == Aggregation::AveragedRank && rank == fraction_ * count ? rank + 0.5 : rank;
  }

  double read_group(std::int64_t count) {
    const double rank = std::clamp(rank_among(static_cast<double>(count)), 1.0, static_cast<double>(count));
    const auto position = static_cast<std::size_t>(std::exchange(group_start_, group_start_ + count) - 1 +
                                                   static_cast<std::int64_t>(rank));
    const double lower = value_at(position);
    const double excess = rank - std::floor(rank);
    return excess == 0 ? lower : lower + excess * (value_at(position + 1) - lower);
  }

  /// Positions in the sorted values must not go back.
  double value_at(std::size_t position) {
    while (position >= sorted_start_ + sorted_.rows()) {
      sorted_start_ += sorted_.rows();
      sorted_ = sorter_.take().value();
    }
    return sorted_.column(1).cells<double>()[position - sorted_start_];
  }

  Aggregation kind_;
  double fraction_;
  Batch sorted_;
  std::size_t sorted_start_ = 0;
  std::int64_t group_start_ = 0;
};

class DistinctCounts final : public SortedPairs {
 public:
  DistinctCounts(Type value_type, StepContext& context)
      : SortedPairs(Type::Integer, value_type, context), seen_(context.memory()) {}

  void add(const Column& values, Groups groups) override {
    const Batch all = pairs(values, groups);
    const NullTest is_null(values);
    Selection added;
    const Selection ids = seen_.place(encoder_.encode(all), added);
    for (const std::uint32_t row : added) counts_[groups.ids[row]] += is_null(row) ? 0 : 1;
    Selection unplaced;
    for (std::uint32_t row = 0; row < ids.size(); ++row) {
      if (ids[row] == no_row && !is_null(row)) unplaced.push_back(row);
    }
    if (!unplaced.empty()) sorter_.add(filter(all, unplaced));
    seen_.account();
  }

  Column finish(std::size_t count) override {
    counts_.resize(count);
    seen_.clear();
    RunFinder runs;
    while (const auto sorted = sorter_.take()) {
      const auto groups = sorted->column(0).cells<std::int64_t>();
      for (const std::uint32_t row : runs.starts(encoder_.encode(*sorted))) ++counts_[groups[row]];
    }
    ColumnBuilder results(Type::Integer);
    for (const std::int64_t distinct : std::exchange(counts_, {})) results.append_cell(distinct);
    return results.finish();
  }

 private:
  BoundedKeys seen_;
};

}

AggregateState make_percentile(const AggregateRule& rule, StepContext& context) {
  return std::make_unique<Percentiles>(rule, context);
}

AggregateState make_distinct_count(const ValueMeta& subject, StepContext& context) {
  return std::make_unique<DistinctCounts>(subject.type, context);
}

}
