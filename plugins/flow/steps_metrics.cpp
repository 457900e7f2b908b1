#include <array>

#include "awaited.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/step.h"

namespace samovar {
namespace {

struct Metric {
  std::string_view tag;
  std::string_view doc;
  Type type = Type::Integer;
  int length = 10;
};

constexpr std::array<Metric, 9> metrics{{
    {"stepnamefield", "The field for the step's name.", Type::String, -1},
    {"stepidfield", "The field for the step's type.", Type::String},
    {"steplinesinputfield", "The field for the lines read from files or tables."},
    {"steplinesoutputfield", "The field for the lines written to files or tables."},
    {"steplinesreadfield", "The field for the rows taken from hops."},
    {"steplinesupdatedfield", "The field for the rows updated."},
    {"steplineswrittentfield", "The field for the rows put on hops."},
    {"steplineserrorsfield", "The field for the rows rejected."},
    {"stepsecondsfield", "The field for the running time in milliseconds.", Type::Integer, -1},
}};

struct MeasuredCopy : Awaited {
  bool required = false;

  void declare(Options& options) {
    options.add("name", name, "The step to report on.");
    options.add("copyNr", copy, "Its copy, from 0.");
    options.add("stepRequired", required, "Fail if there is no such step, rather than skip it.");
  }
};

struct StepsMetricsSettings {
  std::vector<MeasuredCopy> steps;
  std::array<VarText, metrics.size()> fields;

  void declare(Options& options) {
    options.list("steps/step", steps, "The step copies to report on.");
    for (std::size_t at = 0; at < metrics.size(); ++at) options.add(metrics[at].tag, fields[at], metrics[at].doc);
  }
};

class StepsMetrics : public WithSettings<StepsMetricsSettings> {
 public:
  using WithSettings::WithSettings;
  static constexpr StepTraits traits{.title = "Output steps metrics",
                                     .summary = "Writes the counters of each listed step once it has finished.",
                                     .mixed_layouts = true};

  std::optional<RowMeta> bind(Binding& /*binding*/) override {
    RowMeta fields;
    for (std::size_t at = 0; at < metrics.size(); ++at) {
      const std::string name = context().expand(settings().fields[at]);
      if (name.empty()) continue;
      const Metric& metric = metrics[at];
      fields.add({.name = name,
                  .type = metric.type,
                  .length = metric.length,
                  .precision = metric.type == Type::Integer ? 0 : -1,
                  .mask = default_mask(metric.type, conventions())});
      shown_.push_back(at);
    }
    return fields;
  }

  void run(Streams& streams) override {
    if (settings().steps.empty()) fail(ErrorKind::Invalid, "no step to report on is listed");
    for (const MeasuredCopy& step : settings().steps) {
      if (!step.find(context()) && step.required) step.fail_as_missing();
    }
    for (const MeasuredCopy& step : settings().steps) {
      const auto running = step.find(context());
      if (!running) continue;
      context().flow().wait_for_step(running->step, running->copy);
      streams.put_row(report(step.find(context()).value()));
    }
  }

 private:
  Row report(const StepStatus& status) const {
    const TransMeta& meta = context().flow().meta();
    const Counters& lines = status.counters;
    const std::array<Value, metrics.size()> values{
        status.step,
        meta.steps()[meta.find_step(status.step).value()].type,
        lines.input,
        lines.output,
        lines.read,
        lines.updated,
        lines.written,
        lines.rejected,
        std::int64_t{std::chrono::duration_cast<std::chrono::milliseconds>(status.elapsed).count()}};
    Row row;
    for (const std::size_t at : shown_) row.push_back(values[at]);
    return row;
  }

  std::vector<std::size_t> shown_;
};

}

SAMOVAR_STEP("StepsMetrics", StepsMetrics);

}
