#include "in_turn.h"

namespace samovar {
namespace {

struct PrioritizeStreamsSettings {
  std::vector<InfoStep> steps;
  void declare(Options& options) {
    options.list("steps/step", "name", steps, "The streams, which have the same fields.");
  }
};

class PrioritizeStreams : public WithSettings<PrioritizeStreamsSettings, InTurn> {
 public:
  using WithSettings::WithSettings;
  static constexpr StepTraits traits{.title = "Prioritize streams",
                                     .summary = "Passes the listed streams one after another."};

 private:
  std::vector<InfoStep> turns() const override { return settings().steps; }
};

}

SAMOVAR_STEP("PrioritizeStreams", PrioritizeStreams);

}
