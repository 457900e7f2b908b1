#include "awaited.h"
#include "samovar/sdk/step.h"

namespace samovar {
namespace {

struct BlockingCopy : Awaited {
  void declare(Options& options) {
    options.add("name", name, "The step to wait for.");
    options.add("CopyNr", copy, "Its copy, from 0.");
  }
};

struct BlockUntilStepsFinishSettings {
  std::vector<BlockingCopy> steps;
  void declare(Options& options) { options.list("steps/step", steps, "The step copies that must finish first."); }
};

class BlockUntilStepsFinish : public WithSettings<BlockUntilStepsFinishSettings> {
 public:
  using WithSettings::WithSettings;
  static constexpr StepTraits traits{.title = "Block this step until steps finish",
                                     .summary = "Passes no row until the listed steps have finished."};

  void run(Streams& streams) override {
    if (settings().steps.empty()) fail(ErrorKind::Invalid, "no step to wait for is listed");
    std::vector<StepStatus> copies;
    for (const Awaited& step : settings().steps) {
      const auto status = step.find(context());
      if (!status) step.fail_as_missing();
      copies.push_back(*status);
    }
    for (const StepStatus& copy : copies) context().flow().wait_for_step(copy.step, copy.copy);
    while (const auto batch = streams.take()) streams.put(*batch);
  }
};

}

SAMOVAR_STEP("BlockUntilStepsFinish", BlockUntilStepsFinish);

}
