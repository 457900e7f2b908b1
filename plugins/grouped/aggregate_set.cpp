#include "aggregate_set.h"

#include <algorithm>
#include <array>

#include "columns.h"
#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar::grouped {
namespace {

using enum Function;

/// Kettle's codes, then the descriptions that it takes for them.
constexpr auto functions = std::to_array<Choice<Function>>({
    {"-", None},
    {"SUM", Sum},
    {"AVERAGE", Average},
    {"MEDIAN", Median},
    {"PERCENTILE", Percentile},
    {"MIN", Min},
    {"MAX", Max},
    {"COUNT_ALL", CountAll},
    {"CONCAT_COMMA", ConcatComma},
    {"FIRST", First},
    {"LAST", Last},
    {"FIRST_INCL_NULL", FirstWithNull},
    {"LAST_INCL_NULL", LastWithNull},
    {"STD_DEV", Deviation},
    {"CONCAT_STRING", ConcatString},
    {"COUNT_DISTINCT", CountDistinct},
    {"COUNT_ANY", CountAny},
    {"Average (Mean)", Average},
    {"Minimum", Min},
    {"Maximum", Max},
    {"Number of Values (N)", CountAll},
    {"Concatenate strings separated by ,", ConcatComma},
    {"Concatenate strings separated by", ConcatString},
    {"First non-null value", First},
    {"Last non-null value", Last},
    {"First value", FirstWithNull},
    {"Last value", LastWithNull},
    {"Standard deviation", Deviation},
    {"Standard deviation (population)", Deviation},
    {"Number of Distinct Values (N)", CountDistinct},
    {"Number of rows (without field argument)", CountAny},
    {"Percentile (linear interpolation)", Percentile},
    // Only Group by has these.
    {"CUM_SUM", CumulativeSum},
    {"CUM_AVG", CumulativeAverage},
    {"STD_DEV_SAMPLE", SampleDeviation},
    {"PERCENTILE_NEAREST_RANK", NearestRank},
    {"Cumulative sum (all rows option only!)", CumulativeSum},
    {"Cumulative average (all rows option only!)", CumulativeAverage},
    {"Standard deviation (sample)", SampleDeviation},
    {"Percentile (nearest-rank method)", NearestRank},
});
constexpr std::size_t group_by_only_spellings = 8;

double percent_of(const AggregateField& field, const std::string& argument) {
  const std::optional<double> percent = parse_double(strip(argument));
  if (!percent || *percent <= 0) {
    fail(ErrorKind::Invalid, "the percentile of {} is {}, not a number above 0", quote(field.name), quote(argument));
  }
  return *percent;
}

AggregateRule rule_for(const AggregateField& field, Type subject, Grouping grouping, const StepContext& context) {
  const bool hashed = grouping == Grouping::Hashed;
  const std::string argument = context.expand(field.argument);
  const bool blank = context.conventions().empty_is_null;
  const bool as_number =
      hashed && context.variables().is_on("KETTLE_COMPATIBILITY_MEMORY_GROUP_BY_SUM_AVERAGE_RETURN_NUMBER_TYPE");
  switch (field.function) {
    case Sum: return {.kind = Aggregation::Sum, .as_number = as_number};
    case Average: return {.kind = Aggregation::Average, .as_number = as_number};
    case CumulativeSum: return {.kind = subject == Type::String ? Aggregation::Join : Aggregation::Sum};
    case CumulativeAverage:
      return {.kind = Aggregation::Average,
              .as_number = subject == Type::Integer && grouping == Grouping::RunsWithAllRows};
    case Median: return {.kind = Aggregation::Percentile};
    case Percentile: return {.kind = Aggregation::Percentile, .percent = percent_of(field, argument)};
    case NearestRank: return {.kind = Aggregation::NearestRank, .percent = percent_of(field, argument)};
    case Deviation: return {.kind = Aggregation::Deviation};
    case SampleDeviation: return {.kind = Aggregation::SampleDeviation};
    case Min:
      if (NullRules(context.variables()).null_is_least) return {.kind = Aggregation::MinOrNull};
      if (!hashed) return {.kind = Aggregation::MinOrLazyNull};  // group-by-lazy-csv
      return {.kind = Aggregation::Min, .empty_is_null = blank};
    case Max: return {.kind = Aggregation::Max};
    case First: return {.kind = Aggregation::FirstValue, .empty_is_null = blank && hashed};
    case Last: return {.kind = Aggregation::LastValue, .empty_is_null = blank && hashed};
    case FirstWithNull: return {.kind = Aggregation::FirstRow};
    case LastWithNull: return {.kind = Aggregation::LastRow};
    case ConcatComma: return {.kind = Aggregation::Concat, .separator = ", "};
    case ConcatString: return {.kind = Aggregation::Concat, .separator = argument};
    case CountAll: return {.kind = Aggregation::CountValues, .empty_is_null = blank};
    case CountDistinct: return {.kind = Aggregation::CountDistinct, .empty_is_null = blank};
    case CountAny: return {.kind = Aggregation::CountRows};
    case None: break;
  }
  fail(ErrorKind::Invalid, "the aggregate {} has no type", quote(field.name));
}

/// The cases named *-result-formats pin these rules.
ValueMeta result_field(const AggregateField& field, Type type, const ValueMeta& subject, Grouping grouping,
                       const Conventions& conventions) {
  if (grouping == Grouping::RunsWithAllRows) {
    ValueMeta result{.name = field.name, .type = type};
    if (type == subject.type || !is_temporal(subject.type)) result.mask = subject.mask;
    if (!field.is_count()) return result;
    if (result.mask != subject.mask || subject.name.empty()) return plain_field(field.name, type, conventions, 10, 0);
    result.length = 10;
    result.precision = 0;
    return result;
  }
  if (field.is_count()) return plain_field(field.name, type, conventions);
  constexpr std::array picks{Min, Max, First, Last, FirstWithNull, LastWithNull};
  const bool is_pick = std::find(picks.begin(), picks.end(), field.function) != picks.end();
  const bool is_total = field.function == Sum || field.function == Average;
  if (is_pick || (grouping == Grouping::Hashed && is_total && type == subject.type)) {
    return derived_field(subject, field.name);
  }
  const int precision = subject.type == Type::Integer ? 0 : subject.precision;
  return plain_field(field.name, type, conventions, subject.length, precision);
}

Column with_zero_as_null(const Column& counts) {
  ColumnBuilder result(Type::Integer);
  for (const std::int64_t count : counts.cells<std::int64_t>()) {
    count == 0 ? result.append_null() : result.append_cell(count);
  }
  return result.finish();
}

}

std::span<const Choice<Function>> group_by_functions() { return functions; }
std::span<const Choice<Function>> memory_group_by_functions() {
  return group_by_functions().first(functions.size() - group_by_only_spellings);
}

void AggregateField::declare(Options& options, std::span<const Choice<Function>> choices, const AggregateKeys& keys) {
  options.add("aggregate", name, "The name of the result.", keys.name);
  options.add("subject", subject, "The field to aggregate; COUNT_ANY needs none.", keys.subject);
  options.choice("type", function, choices, "What to compute.", keys.function);
  options.add("valuefield", argument, "The separator of CONCAT_STRING, or a percentile above 0 and up to 100.",
              keys.argument);
}

bool AggregateField::is_count() const {
  return function == CountAll || function == CountAny || function == CountDistinct;
}

void expect_no_rows_without(const RowMeta& bound, Input& input) {
  if (input.layout()->empty() && !bound.empty() && input.take()) {
    fail(ErrorKind::Invalid, "the field {} is not in the rows, which have no fields", quote(bound[0].name));
  }
}

NullRules::NullRules(const Variables& variables)
    : nulls_are_zero(variables.is_on("KETTLE_AGGREGATION_ALL_NULLS_ARE_ZERO")),
      null_is_least(variables.is_on("KETTLE_AGGREGATION_MIN_NULL_IS_VALUED")) {}

Column NullRules::settled(const Column& results, const std::string& field) const {
  if (!nulls_are_zero) return results;
  const Type type = results.type();
  ColumnBuilder filled(type);
  for (std::size_t row = 0; row < results.size(); ++row) {
    if (!results.is_null(row)) {
      filled.append_from(results, row);
    } else if (is_numeric(type) || type == Type::String) {
      with_cell(type, [&](auto zero) { filled.append_cell(zero); });
    } else {
      fail(ErrorKind::Data, "KETTLE_AGGREGATION_ALL_NULLS_ARE_ZERO is on, but the {} field {} has no zero",
           type_name(type), quote(field));
    }
  }
  return filled.finish();
}

void AggregateSet::bind(const AggregateField& field, const RowMeta& input, StepContext& context) {
  const std::optional<std::size_t> index =
      field.function == CountAny ? input.find(field.subject) : input.index_of(field.subject);
  const ValueMeta subject = index ? input[*index] : ValueMeta{};
  if (field.is_cumulative() && is_temporal(subject.type) && grouping_ == Grouping::RunsWithAllRows) {
    fail(ErrorKind::Invalid, "the {} field {} cannot be accumulated", type_name(subject.type), quote(subject.name));
  }
  Aggregate aggregate(rule_for(field, subject.type, grouping_, context), subject, context);
  ValueMeta result = result_field(field, aggregate.type(), subject, grouping_, context.conventions());
  items_.push_back({&field, index, std::move(result), std::move(aggregate)});
}

void AggregateSet::add_fields_to(RowMeta& output) const {
  for (const Item& item : items_) output.add(item.result);
}

bool AggregateSet::has_count() const {
  return std::any_of(items_.begin(), items_.end(), [](const Item& item) { return item.settings->is_count(); });
}

bool AggregateSet::has_concatenation() const {
  return std::any_of(items_.begin(), items_.end(), [](const Item& item) { return item.settings->is_concatenation(); });
}

bool AggregateSet::is_running(std::size_t index) const { return items_[index].settings->is_cumulative(); }

std::size_t AggregateSet::memory() const {
  std::size_t bytes = 0;
  for (const Item& item : items_) bytes += item.aggregate.memory();
  return bytes;
}

std::vector<Column> AggregateSet::add(const Batch& rows, Groups groups) {
  std::vector<Column> running;
  for (Item& item : items_) {
    const Column values = item.subject ? rows.column(*item.subject) : Column();
    if (!item.settings->is_cumulative()) {
      item.aggregate.add(values, groups);
    } else if (grouping_ == Grouping::RunsWithAllRows) {
      running.push_back(item.aggregate.add_running(values, groups));
    }
  }
  return running;
}

void AggregateSet::finish(std::size_t groups, std::vector<Column>& columns) {
  for (Item& item : items_) {
    Column results = item.aggregate.finish(groups);
    if (item.settings->function == CountDistinct && grouping_ != Grouping::Hashed) results = with_zero_as_null(results);
    columns.push_back(nulls_.settled(results, item.result.name));
  }
}

}
