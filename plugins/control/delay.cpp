#include <algorithm>

#include "samovar/sdk/entry.h"
#include "samovar/sdk/lenient_number.h"

namespace samovar {
namespace {

/// In seconds.
enum class Unit { Second = 1, Minute = 60, Hour = 3600 };

struct DelaySettings {
  VarText time;
  Unit unit = Unit::Second;

  void declare(Options& options) {
    options.add("maximumTimeout", time, "How long to wait.");
    options.choice("scaletime", unit, {{"0", Unit::Second}, {"1", Unit::Minute}, {"2", Unit::Hour}},
                   "The unit of that time: 0 for seconds, 1 for minutes, 2 for hours.");
  }
};

class Delay : public JobEntry<DelaySettings> {
 public:
  static constexpr EntryTraits traits{.title = "Wait for", .summary = "Waits, and is true.", .keeps_errors = true};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    const std::chrono::seconds unit(static_cast<int>(settings().unit));
    const std::int64_t units = number_or_zero(settings().time, "the time to wait", context());
    context().sleep(std::clamp<std::int64_t>(units, 0, std::chrono::years(100) / unit) * unit);
    result.success = true;
  }
};

}
}

SAMOVAR_ENTRY("DELAY", samovar::Delay);
