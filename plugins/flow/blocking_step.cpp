#include "samovar/sdk/batch_store.h"
#include "samovar/sdk/step.h"

namespace samovar {
namespace {

struct BlockingStepSettings {
  bool all_rows = false;
  void declare(Options& options) { options.add("pass_all_rows", all_rows, "Pass every row, not only the last."); }
};

class BlockingStep : public WithSettings<BlockingStepSettings> {
 public:
  using WithSettings::WithSettings;
  static constexpr StepTraits traits{.title = "Blocking step", .summary = "Passes nothing until its input has ended."};

  void run(Streams& streams) override {
    BatchStore held(context().memory());
    Batch last;
    while (auto batch = streams.take()) {
      if (settings().all_rows) {
        held.add(*batch);
      } else {
        last = std::move(*batch);
      }
    }
    while (const auto batch = held.take()) streams.put(*batch);
    if (!last.empty()) streams.put(last.slice(last.rows() - 1, 1));
  }
};

}

SAMOVAR_STEP("BlockingStep", BlockingStep);

}
