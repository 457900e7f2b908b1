#pragma once

#include <optional>
#include <string>
#include <vector>

#include "samovar/expr/aggregate.h"
#include "samovar/sdk/streams.h"

/// What Group by and Memory group by have in common.
namespace samovar::grouped {

enum class Function {
  None,
  Sum,
  Average,
  Median,
  Percentile,
  Min,
  Max,
  CountAll,
  ConcatComma,
  First,
  Last,
  FirstWithNull,
  LastWithNull,
  CumulativeSum,
  CumulativeAverage,
  Deviation,
  ConcatString,
  CountDistinct,
  CountAny,
  SampleDeviation,
  NearestRank,
};

/// The two steps differ in their injection keys.
struct AggregateKeys {
  Options::Key name, subject, function, argument;
};

struct AggregateField {
  std::string name;
  std::string subject;
  Function function = Function::None;
  VarText argument;

  void declare(Options& options, std::span<const Choice<Function>> choices, const AggregateKeys& keys);
  bool is_count() const;
  bool is_concatenation() const { return function == Function::ConcatComma || function == Function::ConcatString; }
  bool is_cumulative() const { return function == Function::CumulativeSum || function == Function::CumulativeAverage; }
};

/// The spellings that each step accepts, in the order of Kettle's numbers for them.
std::span<const Choice<Function>> group_by_functions();
std::span<const Choice<Function>> memory_group_by_functions();

/// The fields that a step binds to. A stream that ends without rows may have no fields at all, and must still be
/// counted as empty; Strings then stand in for the fields that are named, and `expect_no_rows_without` guards the run.
template <class Settings>
RowMeta fields_to_group(const RowMeta& input, const Settings& settings) {
  if (!input.empty()) return input;
  std::vector<ValueMeta> named;
  for (const std::string& key : settings.keys) named.push_back({.name = key});
  for (const AggregateField& field : settings.aggregates) {
    if (field.function != Function::CountAny) named.push_back({.name = field.subject});
  }
  return RowMeta(std::move(named));
}
void expect_no_rows_without(const RowMeta& bound, Input& input);

/// The two null rules that Kettle's aggregating steps take from variables.
struct NullRules {
  explicit NullRules(const Variables& variables);
  /// With each null made the zero of its type, if that is asked for.
  Column settled(const Column& results, const std::string& field) const;

  bool nulls_are_zero;
  bool null_is_least;
};

/// Which step aggregates, and how. Formats and some rules for nulls follow from it.
enum class Grouping { Runs, RunsWithAllRows, Hashed };

class AggregateSet {
 public:
  template <class Field>
  AggregateSet(const std::vector<Field>& fields, Grouping grouping, const RowMeta& input, StepContext& context)
      : grouping_(grouping), nulls_(context.variables()) {
    for (const AggregateField& field : fields) bind(field, input, context);
  }

  void add_fields_to(RowMeta& output) const;
  bool has_count() const;
  bool has_concatenation() const;
  std::size_t memory() const;

  /// With all rows, returns the cumulative results of these rows.
  std::vector<Column> add(const Batch& rows, Groups groups);
  /// Appends one column for each aggregate, with a row for each group, and starts afresh.
  void finish(std::size_t groups, std::vector<Column>& columns);
  /// For each result of `finish`, whether `add` has the values to use instead.
  bool is_running(std::size_t index) const;

 private:
  struct Item {
    const AggregateField* settings;
    std::optional<std::size_t> subject;
    ValueMeta result;
    Aggregate aggregate;
  };
  void bind(const AggregateField& field, const RowMeta& input, StepContext& context);

  Grouping grouping_;
  NullRules nulls_;
  std::vector<Item> items_;
};

}
