#include <algorithm>

#include "logged_field.h"
#include "samovar/sdk/flow.h"
#include "samovar/sdk/lenient_number.h"
#include "samovar/sdk/safe_stop.h"
#include "samovar/sdk/step.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

enum class Ending { Unset, Stop, Fail, SafeStop };

struct AbortSettings {
  VarText threshold{"0"};
  VarText message;
  bool log_rows = false;
  Ending ending = Ending::Unset;
  bool with_error = true;

  void declare(Options& options) {
    options.add("row_threshold", threshold, "How many rows may pass; the next one ends the run.");
    options.add("message", message, "What to log when the run is ended.");
    options.add("always_log_rows", log_rows, "Whether the rows up to the threshold are logged too.");
    options.choice("abort_option", ending,
                   {{"ABORT", Ending::Stop}, {"ABORT_WITH_ERROR", Ending::Fail}, {"SAFE_STOP", Ending::SafeStop}},
                   "Whether the run stops, fails, or stops its sources and finishes the rows under way.");
    options.add("abort_with_error", with_error, "Whether the run fails, in files without abort_option.");
  }
};

class Abort : public WithSettings<AbortSettings> {
 public:
  static constexpr StepTraits traits{.title = "Abort",
                                     .summary = "Ends the run when more rows arrive than a threshold allows.",
                                     .mixed_layouts = true};
  using WithSettings::WithSettings;

  void open() override {
    threshold_ = std::max<std::int64_t>(number_or_zero(settings().threshold, "the threshold", context()), 0);
  }

  void run(Streams& streams) override {
    std::int64_t seen = 0;
    while (const auto batch = streams.take()) {
      const auto allowed = std::min(batch->rows(), static_cast<std::size_t>(threshold_ - seen));
      if (settings().log_rows) log_rows(batch->slice(0, allowed), seen);
      seen += static_cast<std::int64_t>(allowed);
      streams.put(batch->slice(0, std::min(allowed + 1, batch->rows())));
      if (allowed < batch->rows()) return end_run(streams, batch->slice(allowed, batch->rows() - allowed));
    }
  }

 private:
  static std::string describe(const std::vector<LoggedField>& fields, const Batch& batch, std::size_t row) {
    std::vector<std::string> values;
    values.reserve(fields.size());
    for (const LoggedField& field : fields) values.push_back("[" + field.text(batch, row) + "]");
    return join(values, ", ");
  }

  void log_rows(const Batch& batch, std::int64_t before) const {
    const auto fields = all_logged_fields(batch.fields(), conventions());
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      context().log().print(LogLevel::Minimal, "Seen row nr {} : {}", ++before, describe(fields, batch, row));
    }
  }

  /// `rest` starts with the row that passed the threshold.
  void end_run(Streams& streams, const Batch& rest) {
    const Log& log = context().log();
    log.print(LogLevel::Error, "Row nr {} causing abort : {}", threshold_ + 1,
              describe(all_logged_fields(rest.fields(), conventions()), rest, 0));
    std::string message = context().expand(settings().message);
    if (message.empty()) message = fmt::format("Aborting after having seen {} rows.", threshold_ + 1);
    const Ending ending = settings().ending;
    if (ending == Ending::Fail || (ending == Ending::Unset && settings().with_error)) {
      throw Error(ErrorKind::Failure, message);
    }
    log.write(LogLevel::Error, message);
    if (ending != Ending::SafeStop) return context().flow().stop_without_error();
    stop_safely(context());
    streams.put(rest.slice(1, rest.rows() - 1));
    while (const auto batch = streams.take()) streams.put(*batch);
  }

  std::int64_t threshold_ = 0;
};

}
}

SAMOVAR_STEP("Abort", samovar::Abort);
