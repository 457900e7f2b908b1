#include "samovar/sdk/flow.h"
#include "samovar/sdk/step.h"

namespace samovar::subflows {
namespace {

class RowsToResult final : public WithSettings<NoSettings> {
 public:
  using WithSettings::WithSettings;
  static constexpr StepTraits traits{
      .title = "Copy rows to result",
      .summary = "Keeps its rows in memory for the next job entry or the executor step."};

  void run(Streams& streams) override {
    while (const std::optional<Batch> batch = streams.take()) {
      rows_.push_back(compact(*batch));
      streams.put(*batch);
    }
  }

  /// Only now, so that a failed run leaves no part of its rows.
  void close() override {
    context().flow().add_result_rows(BatchBuilder(make_layout({})).finish());
    for (Batch& batch : rows_) context().flow().add_result_rows(std::exchange(batch, {}));
  }

 private:
  std::vector<Batch> rows_;
};

}

SAMOVAR_STEP("RowsToResult", RowsToResult);

}
