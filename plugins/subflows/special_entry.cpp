#include "samovar/sdk/entry.h"
#include "schedule.h"

namespace samovar::subflows {
namespace {

struct SpecialSettings {
  bool is_start = false;
  bool repeats = false;
  Schedule schedule;

  void declare(Options& options) {
    options.add("start", is_start, "This is the Start entry, not a Dummy.");
    options.add("repeat", repeats, "Run the job again and again, until it is stopped.");
    schedule.declare(options);
  }
};

class SpecialEntry final : public JobEntry<SpecialSettings> {
 public:
  using JobEntry::JobEntry;
  static constexpr EntryTraits traits{.title = "Start, Dummy",
                                      .summary = "Start begins a job, at once or by a schedule. Dummy does nothing.",
                                      .evaluates = false};

  void run(Result& result) override {
    if (!settings().is_start) return;
    if (settings().schedule.kind != Schedule::Kind::None) wait();
    result.success = true;
  }

 private:
  /// In short sleeps, so that a suspended machine or a changed clock does not shift the time.
  void wait() const {
    const std::int64_t now = current_millis();
    const std::int64_t due = settings().schedule.next(now, TimeZone(context().conventions().zone));
    context().log().print(LogLevel::Basic, "Sleeping: {} minutes (sleep time={})", (due - now) / millis_per_minute,
                          due - now);
    for (std::int64_t left = due - now; left > 0; left = due - current_millis()) {
      context().sleep(std::chrono::milliseconds(std::min(left, millis_per_minute)));
    }
  }
};

}

SAMOVAR_ENTRY("SPECIAL", SpecialEntry);

}
