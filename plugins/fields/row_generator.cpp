#include <algorithm>
#include <chrono>

#include "constant_field.h"
#include "samovar/sdk/calendar.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/step.h"

namespace samovar {
namespace {

struct RowGeneratorSettings {
  std::vector<ConstantField> fields;
  VarText limit;
  bool never_ending = false;
  VarText interval;
  std::string time_field;
  std::string previous_time_field;

  void declare(Options& options) {
    options.list("fields/field", fields, "The fields of each row.");
    options.add("limit", limit, "How many rows each copy writes.");
    options.add("never_ending", never_ending, "Write rows until the run is stopped.");
    options.add("interval_in_ms", interval, "The pause between endless rows, in milliseconds.");
    options.add("row_time_field", time_field, "A field for the time of each endless row.");
    options.add("last_time_field", previous_time_field, "A field for the time of the endless row before.");
  }
};

class RowGenerator : public WithSettings<RowGeneratorSettings> {
 public:
  static constexpr StepTraits traits{.title = "Generate rows", .summary = "Writes the same row a number of times."};

  RowGenerator(const Settings& settings, StepContext& context)
      : WithSettings(settings, context),
        limit_(settings.never_ending ? 0 : context.expand_integer(settings.limit, "the limit", -1)) {
    if (limit_ < 0) fail(ErrorKind::Invalid, "the limit must be a number of rows, not {}", quote(settings.limit.raw));
    for (const ConstantField& field : settings.fields) {
      if (field.meta.name.empty()) continue;
      constants_.add(field.meta, field.value([&] { return Parser(field.meta, conventions()).parse(field.text); }));
    }
  }

  std::optional<RowMeta> bind(Binding& /*binding*/) override {
    RowMeta times;
    for (const std::string& name : {settings().time_field, settings().previous_time_field}) {
      if (settings().never_ending && !name.empty()) times.add({.name = name, .type = Type::Date});
    }
    return constants_.appended_to(times);
  }

  void run(Streams& streams) override {
    if (settings().never_ending) run_endlessly(streams);
    for (auto left = static_cast<std::size_t>(limit_); left > 0;) {
      const std::size_t rows = std::min(left, context().batch_rows());
      context().check_stop();
      streams.put(Batch(output_layout(), constants_.columns(rows), rows));
      left -= rows;
    }
  }

 private:
  [[noreturn]] void run_endlessly(Output& output) {
    const std::chrono::milliseconds pause(context().expand_integer(settings().interval, "the interval", 0));
    for (Value previous;; context().sleep(pause)) {
      context().check_stop();
      const Value now = Value::of_date(current_millis());
      std::vector<Column> columns;
      if (!settings().time_field.empty()) columns.push_back(Column::constant(Type::Date, now, 1));
      if (!settings().previous_time_field.empty()) columns.push_back(Column::constant(Type::Date, previous, 1));
      for (const Column& column : constants_.columns(1)) columns.push_back(column);
      output.put(Batch(output_layout(), std::move(columns), 1));
      previous = now;
    }
  }

  std::int64_t limit_;
  ConstantColumns constants_;
};

}
}

SAMOVAR_STEP("RowGenerator", samovar::RowGenerator);
