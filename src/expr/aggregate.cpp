#include "samovar/expr/aggregate.h"

#include <optional>

#include "expr/aggregate_state.h"
#include "samovar/error.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/trim.h"

namespace samovar {
namespace {

using enum Aggregation;

/// The type that the values are converted to.
Type working_type(const AggregateRule& rule, Type subject) {
  if (rule.as_number) return Type::Number;
  switch (rule.kind) {
    case Sum:
    case Average: return is_numeric(subject) ? subject : Type::Number;
    case Deviation:
    case SampleDeviation:
    case Percentile:
    case NearestRank:
    case AveragedRank: return Type::Number;
    case Concat:
    case Join:
    case JoinWithNulls: return Type::String;
    default: return subject;
  }
}

AggregateState make_state(const AggregateRule& rule, const ValueMeta& subject, StepContext& context) {
  switch (rule.kind) {
    case CountDistinct: return make_distinct_count(subject, context);
    case Percentile:
    case NearestRank:
    case AveragedRank: return make_percentile(rule, context);
    case Min:
    case MinOrLazyNull:
    case MinOrNull:
    case Max:
    case FirstValue:
    case LastValue:
    case FirstRow:
    case LastRow: return make_pick(rule.kind, subject, context.conventions());
    default: return make_fold(rule, subject);
  }
}

}

Column Aggregate::State::add_running(const Column& /*values*/, Groups /*groups*/) {
  fail(ErrorKind::Unsupported, "this aggregate has no running form");
}

struct Aggregate::Parts {
  AggregateState state;
  std::optional<Converter> converter;
  bool empty_is_null = false;

  Column prepared(const Column& values) const {
    Column result = empty_is_null ? empty_to_null(values) : values;
    if (!converter) return result;
    RowErrors errors;
    result = converter->convert(result, errors);
    errors.throw_first();
    return result;
  }
};

Aggregate::Aggregate(const AggregateRule& rule, const ValueMeta& subject, StepContext& context)
    : parts_(std::make_unique<Parts>()) {
  ValueMeta working = subject;
  working.type = working_type(rule, subject.type);
  if (working.type != subject.type) parts_->converter.emplace(subject, working.type, context.conventions());
  parts_->empty_is_null = rule.empty_is_null && subject.type == Type::String && rule.kind != CountRows;
  parts_->state = make_state(rule, working, context);
}

Aggregate::Aggregate(Aggregate&&) noexcept = default;
Aggregate::~Aggregate() = default;

Type Aggregate::type() const { return parts_->state->type(); }
std::size_t Aggregate::memory() const { return parts_->state->memory(); }

void Aggregate::add(const Column& values, Groups groups) { parts_->state->add(parts_->prepared(values), groups); }

Column Aggregate::add_running(const Column& values, Groups groups) {
  return parts_->state->add_running(parts_->prepared(values), groups);
}

Column Aggregate::finish(std::size_t count) { return parts_->state->finish(count); }

}
