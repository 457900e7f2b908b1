#include <numeric>

#include "receiving_step.h"

namespace samovar::subflows {
namespace {

struct InjectorSettings {
  std::vector<DeclaredField> fields;
  void declare(Options& options) { options.list("fields/field", fields, "The fields of the rows to come."); }
};

class Injector final : public ReceivingStep<InjectorSettings> {
 public:
  using ReceivingStep::ReceivingStep;
  static constexpr StepTraits traits{.title = "Injector",
                                     .summary = "Brings in the rows that metadata injection streams to its template."};

 private:
  std::vector<std::size_t> select(RowMeta& fields) const override {
    std::vector<std::size_t> all(fields.size());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }
};

}

SAMOVAR_STEP("Injector", Injector);

}
