#include <algorithm>

#include "samovar/sdk/lenient_number.h"
#include "samovar/sdk/step.h"

namespace samovar {
namespace {

/// In milliseconds.
enum class Unit { Millisecond = 1, Second = 1000, Minute = 60 * Second, Hour = 60 * Minute };

struct DelaySettings {
  VarText time;
  Unit unit = Unit::Second;

  void declare(Options& options) {
    options.add("timeout", time, "How long each row waits.");
    options.choice("scaletime", unit,
                   {{"milliseconds", Unit::Millisecond},
                    {"seconds", Unit::Second},
                    {"minutes", Unit::Minute},
                    {"hours", Unit::Hour}},
                   "The unit of that time.");
  }
};

class Delay : public WithSettings<DelaySettings> {
 public:
  static constexpr StepTraits traits{
      .title = "Delay row", .summary = "Waits before passing each row on.", .mixed_layouts = true};
  using WithSettings::WithSettings;

  void run(Streams& streams) override {
    constexpr std::chrono::milliseconds longest = std::chrono::years(100);
    const std::chrono::milliseconds unit(static_cast<int>(settings().unit));
    while (const auto batch = streams.take()) {
      if (!units_)
        units_ = std::clamp<std::int64_t>(number_or_zero(settings().time, "the timeout", context()), 0, longest / unit);
      if (*units_ == 0) streams.put(*batch);
      for (std::size_t row = 0; *units_ > 0 && row < batch->rows(); ++row) {
        context().sleep(*units_ * unit);
        streams.put(batch->slice(row, 1));
      }
    }
  }

 private:
  std::optional<std::int64_t> units_;  ///< Read at the first row, by when an earlier step may have set a variable.
};

}
}

SAMOVAR_STEP("Delay", samovar::Delay);
