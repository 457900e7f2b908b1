#include "samovar/sdk/step.h"

namespace samovar {
namespace {

class DetectEmptyStream : public WithSettings<NoSettings> {
 public:
  static constexpr StepTraits traits{.title = "Detect empty stream",
                                     .summary = "Writes one row of nulls if no row arrives, and otherwise nothing.",
                                     .single_copy = true};
  using WithSettings::WithSettings;

  void run(Streams& streams) override {
    if (!streams.take()) streams.put_row(Row(output_layout()->size()));
  }
};

}
}

SAMOVAR_STEP("DetectEmptyStream", samovar::DetectEmptyStream);
