#include <cmath>
#include <utility>

#include "expr/aggregate_state.h"
#include "samovar/error.h"

namespace samovar {
namespace {

/// An aggregate that folds each value into its group's `Rule::Group`. The rule's `reader` gives the function that does
/// so for the rows of one column, and its `write` appends a group's result.
template <class Rule>
class Fold final : public Aggregate::State {
 public:
  Fold(Type type, Rule rule) : State(type), rule_(std::move(rule)) {}

  std::size_t memory() const override { return groups_.capacity() * sizeof(Group); }

  void add(const Column& values, Groups groups) override { visit_groups(groups_, groups, rule_.reader(values)); }

  Column add_running(const Column& values, Groups groups) override {
    ColumnBuilder results(type());
    visit_groups(groups_, groups, [&, fold = rule_.reader(values)](Group& group, std::size_t row) {
      fold(group, row);
      rule_.write(group, results);
    });
    return results.finish();
  }

  Column finish(std::size_t count) override {
    groups_.resize(count);
    ColumnBuilder results(type());
    for (const Group& group : std::exchange(groups_, {})) rule_.write(group, results);
    return results.finish();
  }

 private:
  using Group = typename Rule::Group;
  Rule rule_;
  LargeVector<Group> groups_;
};

/// A reader that skips nulls and calls `group.add(cell)`.
template <class Cell>
auto adding_values(const Column& values) {
  return [cells = values.cells<Cell>(), is_null = NullTest(values)](auto& group, std::size_t row) {
    if (!is_null(row)) group.add(cells[row]);
  };
}

struct Counting {
  using Group = std::int64_t;
  bool nulls_too;

  auto reader(const Column& values) const {
    return [is_null = NullTest(nulls_too ? Column() : values)](Group& count, std::size_t row) {
      count += is_null(row) ? 0 : 1;
    };
  }
  static void write(Group count, ColumnBuilder& results) { results.append_cell(count); }
};

/// 128 bits hold any sum, so that only a result can overflow, whatever the order of the rows.
struct IntegerTotal {
  using Cell = std::int64_t;
  Int128 sum = 0;
  std::int64_t count = 0;

  void add(Cell value) {
    sum += value;
    ++count;
  }
  void write(bool average, const std::string& field, ColumnBuilder& results) const {
    const Int128 result = average ? sum / count : sum;
    if (result != static_cast<Cell>(result)) {
      fail(ErrorKind::Data, "integer overflow: the sum of field {} is {}, which is outside the 64 bits of an Integer",
           quote(field), Decimal(result).to_plain_string());
    }
    results.append_cell(static_cast<Cell>(result));
  }
};

struct NumberTotal {
  using Cell = double;
  double sum = -0.0;  ///< Adding any value to it gives that value, also -0.0.
  std::int64_t count = 0;

  void add(Cell value) {
    sum += value;
    ++count;
  }
  void write(bool average, const std::string& /*field*/, ColumnBuilder& results) const {
    results.append_cell(average ? sum / static_cast<double>(count) : sum);
  }
};

struct DecimalTotal {
  using Cell = DecimalCell;
  static constexpr int average_digits = 34;
  Decimal sum;
  std::int64_t count = 0;

  void add(const Cell& value) { sum = count++ == 0 ? Decimal(value) : sum + Decimal(value); }
  void write(bool average, const std::string& /*field*/, ColumnBuilder& results) const {
    const Decimal result = average ? sum.divide_to_precision(Decimal(count), average_digits, Rounding::HalfEven) : sum;
    results.append_cell(result.to_cell(results.arena()));
  }
};

template <class Total>
struct Summing {
  using Group = Total;
  bool average;
  std::string field;

  static auto reader(const Column& values) { return adding_values<typename Total::Cell>(values); }
  void write(const Total& total, ColumnBuilder& results) const {
    if (total.count == 0) return results.append_null();
    total.write(average, field, results);
  }
};

/// Welford's method.
struct Deviating {
  struct Group {
    double count = 0;
    double mean = 0;
    double squares = 0;

    void add(double value) {
      const double step = value - mean;
      mean += step / ++count;
      squares += step * (value - mean);
    }
  };
  bool of_sample;

  static auto reader(const Column& values) { return adding_values<double>(values); }
  void write(const Group& group, ColumnBuilder& results) const {
    if (group.count == 0) return results.append_null();
    results.append_cell(std::sqrt(group.squares / (of_sample ? group.count - 1 : group.count)));
  }
};

struct Joining {
  struct Group {
    std::string text;
    bool has_value = false;
  };
  static constexpr std::size_t longest_text = INT32_MAX;
  Aggregation kind;
  std::string separator;
  std::string field;

  auto reader(const Column& values) const {
    return [this, cells = values.cells<Text>(), is_null = NullTest(values)](Group& group, std::size_t row) {
      if (!is_null(row)) {
        append(group, cells[row].view());
      } else if (kind == Aggregation::JoinWithNulls && group.has_value) {
        append(group, "null");
      }
    };
  }
  void append(Group& group, std::string_view text) const {
    if (kind == Aggregation::Concat ? !group.text.empty() : group.has_value) group.text += separator;
    group.text += text;
    group.has_value = true;
    if (group.text.size() > longest_text) {
      fail(ErrorKind::Data, "the concatenated values of field {} are longer than {} bytes", quote(field), longest_text);
    }
  }
  void write(const Group& group, ColumnBuilder& results) const {
    if (!group.has_value && kind != Aggregation::Concat) return results.append_null();
    results.append_text(group.text);
  }
};

template <class Rule>
AggregateState fold(Type type, Rule rule) {
  return std::make_unique<Fold<Rule>>(type, std::move(rule));
}

AggregateState make_sum(bool average, const ValueMeta& subject) {
  switch (subject.type) {
    case Type::Integer: return fold(subject.type, Summing<IntegerTotal>{average, subject.name});
    case Type::BigNumber: return fold(subject.type, Summing<DecimalTotal>{average, subject.name});
    default: return fold(subject.type, Summing<NumberTotal>{average, subject.name});
  }
}

}

AggregateState make_fold(const AggregateRule& rule, const ValueMeta& subject) {
  using enum Aggregation;
  switch (rule.kind) {
    case CountRows:
    case CountValues: return fold(Type::Integer, Counting{rule.kind == CountRows});
    case Sum:
    case Average: return make_sum(rule.kind == Average, subject);
    case Deviation:
    case SampleDeviation: return fold(Type::Number, Deviating{rule.kind == SampleDeviation});
    default: return fold(Type::String, Joining{rule.kind, rule.separator, subject.name});
  }
}

}
