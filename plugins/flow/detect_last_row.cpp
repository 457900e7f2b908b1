#include <algorithm>

#include "samovar/sdk/step.h"

namespace samovar {
namespace {

struct DetectLastRowSettings {
  VarText field;
  void declare(Options& options) { options.add("resultfieldname", field, "The name of the new Boolean field."); }
};

class DetectLastRow : public WithSettings<DetectLastRowSettings> {
 public:
  static constexpr StepTraits traits{.title = "Identify last row in a stream",
                                     .summary = "Adds a field that is true in the last row only.",
                                     .single_copy = true};

  DetectLastRow(const Settings& settings, StepContext& context) : WithSettings(settings, context) {
    if (settings.field.empty()) fail(ErrorKind::Invalid, "the result field has no name");
  }

  std::optional<RowMeta> bind(Binding& binding) override {
    RowMeta fields = binding.input();
    fields.add({.name = context().expand(settings().field), .type = Type::Boolean});
    return fields;
  }

  void run(Streams& streams) override {
    for (auto held = streams.take(); held;) {
      if (!streams.is_ready()) {  // Only the last row needs to wait for what comes.
        put(streams, held->slice(0, held->rows() - 1), false);
        held = held->slice(held->rows() - 1, 1);
      }
      auto next = streams.take();
      put(streams, *held, !next);
      held = std::move(next);
    }
  }

 private:
  void put(Output& output, const Batch& batch, bool ends) const {
    ColumnBuilder flags(Type::Boolean, batch.rows());
    std::fill_n(flags.cells<bool>().begin(), batch.rows(), false);
    if (ends) flags.cells<bool>().back() = true;
    output.put(batch.extended(output_layout(), {flags.finish()}));
  }
};

}
}

SAMOVAR_STEP("DetectLastRow", samovar::DetectLastRow);
