#include "in_turn.h"

namespace samovar {
namespace {

struct AppendSettings {
  InfoStep head;
  InfoStep tail;

  void declare(Options& options) {
    options.add("head_name", head, "The stream that comes first.", "HEAD_STEP");
    options.add("tail_name", tail, "The stream that follows it, with the same fields.", "TAIL_STEP");
  }
};

class Append : public WithSettings<AppendSettings, InTurn> {
 public:
  using WithSettings::WithSettings;
  static constexpr StepTraits traits{.title = "Append streams",
                                     .summary = "Passes all rows of one stream, then those of another."};

 private:
  std::vector<InfoStep> turns() const override { return {settings().head, settings().tail}; }
};

}

SAMOVAR_STEP("Append", Append);

}
