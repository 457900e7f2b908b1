#include "links.h"
#include "samovar/sdk/step.h"

namespace samovar::subflows {
namespace {

struct RowsFromResultSettings {
  std::vector<DeclaredField> fields;

  void declare(Options& options) {
    options.list("fields/field", fields, "The fields to expect. Rows keep their own names and types.");
  }
};

class RowsFromResult final : public WithSettings<RowsFromResultSettings> {
 public:
  using WithSettings::WithSettings;
  static constexpr StepTraits traits{.title = "Get rows from result",
                                     .summary = "Reads the rows that an earlier job entry or the executor step left."};

  std::optional<RowMeta> bind(Binding& /*binding*/) override {
    return rows() && !rows()->empty() ? rows()->front().fields() : declared_fields(settings().fields);
  }

  void run(Streams& streams) override {
    if (!rows()) return;
    for (const Batch& batch : *rows()) streams.put(batch);
  }

 private:
  const std::optional<std::vector<Batch>>& rows() const { return context().execution().previous_result().rows; }
};

}

SAMOVAR_STEP("RowsFromResult", RowsFromResult);

}
