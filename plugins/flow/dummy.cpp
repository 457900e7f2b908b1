#include "samovar/sdk/step.h"

namespace samovar {
namespace {

class Dummy : public WithSettings<NoSettings> {
 public:
  static constexpr StepTraits traits{
      .title = "Dummy (do nothing)", .summary = "Passes its rows on unchanged.", .mixed_layouts = true};
  using WithSettings::WithSettings;

  void run(Streams& streams) override {
    while (const auto batch = streams.take()) streams.put(*batch);
  }
};

}
}

SAMOVAR_STEP("Dummy", samovar::Dummy);
