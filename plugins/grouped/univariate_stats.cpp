#include <cmath>
#include <limits>

#include "columns.h"
#include "samovar/expr/aggregate.h"
#include "samovar/sdk/step.h"

namespace samovar::grouped {
namespace {

struct UnivariateSettings {
  struct Subject {
    std::string field;
    bool count = true;
    bool mean = true;
    bool deviation = true;
    bool min = true;
    bool max = true;
    bool median = true;
    double fraction = -1;
    bool interpolate = true;

    void declare(Options& options) {
      options.add("source_field_name", field, "A numeric field.");
      options.add("N", count, "Write the number of values.");
      options.add("mean", mean, "Write their mean.");
      options.add("stdDev", deviation, "Write their sample standard deviation.");
      options.add("min", min, "Write the least.");
      options.add("max", max, "Write the greatest.");
      options.add("median", median, "Write their median.");
      options.add("percentile", fraction, "Write this percentile, given from 0 to 1; negative for none.");
      options.add("interpolate", interpolate, "Interpolate the median and the percentile between values.");
    }
  };
  std::vector<Subject> subjects;

  void declare(Options& options) { options.list("univariate_stats", subjects, "The fields to describe."); }
};

class UnivariateStats final : public WithSettings<UnivariateSettings> {
 public:
  using WithSettings::WithSettings;
  static constexpr StepTraits traits{.title = "Univariate statistics",
                                     .summary = "Writes one row of statistics of numeric fields.",
                                     .single_copy = true};

  std::optional<RowMeta> bind(Binding& binding) override {
    RowMeta output;
    for (const auto& subject : settings().subjects) bind_subject(subject, binding.input(), output);
    return output;
  }

  void run(Streams& streams) override {
    while (const std::optional<Batch> rows = streams.take()) {
      const Selection one_group(rows->rows());
      for (Statistic& statistic : statistics_) statistic.aggregate.add(rows->column(statistic.subject), {one_group, 1});
    }
    Row row;
    for (Statistic& statistic : statistics_)
      row.push_back(reported(statistic.kind, statistic.aggregate.finish(1).value(0)));
    streams.put_row(row);
  }

 private:
  struct Statistic {
    std::size_t subject;
    Aggregation kind;
    Aggregate aggregate;
  };

  void bind_subject(const UnivariateSettings::Subject& subject, const RowMeta& input, RowMeta& output) {
    const std::size_t index = input.index_of(subject.field);
    if (!is_numeric(input[index].type)) {
      fail(ErrorKind::Invalid, "the field {} is a {}, not a number", quote(subject.field),
           type_name(input[index].type));
    }
    const auto add = [&](const std::string& label, Aggregation kind, double percent = 50) {
      output.add({.name = subject.field + "(" + label + ")", .type = Type::Number});
      statistics_.push_back(
          {index, kind, Aggregate({.kind = kind, .percent = percent, .as_number = true}, input[index], context())});
    };
    const Aggregation rank = subject.interpolate ? Aggregation::Percentile : Aggregation::AveragedRank;
    if (subject.count) add("N", Aggregation::CountValues);
    if (subject.mean) add("mean", Aggregation::Average);
    if (subject.deviation) add("stdDev", Aggregation::SampleDeviation);
    if (subject.min) add("min", Aggregation::Min);
    if (subject.max) add("max", Aggregation::Max);
    if (subject.median) add("median", rank);
    if (subject.fraction >= 0) {
      const double percent = subject.fraction * 100;
      add(Formatter({.type = Type::Number, .mask = "0.##"}, conventions()).format(percent) + "th percentile", rank,
          percent);
    }
  }

  /// Without values a statistic is NaN, and one value deviates infinitely.
  static double reported(Aggregation kind, const Value& result) {
    if (result.is_null()) return std::numeric_limits<double>::quiet_NaN();
    if (kind == Aggregation::CountValues) return static_cast<double>(result.integer());
    const bool is_lone = kind == Aggregation::SampleDeviation && std::isnan(result.number());
    return is_lone ? std::numeric_limits<double>::infinity() : result.number();
  }

  std::vector<Statistic> statistics_;
};

}

SAMOVAR_STEP("UnivariateStats", UnivariateStats);

}
