#include "samovar/sdk/entry.h"

namespace samovar::subflows {
namespace {

class SuccessEntry final : public JobEntry<NoSettings> {
 public:
  using JobEntry::JobEntry;
  static constexpr EntryTraits traits{.title = "Success", .summary = "Clears the errors and makes the result true."};

  void run(Result& result) override {
    result.success = true;
    result.counters.errors = 0;
    result.error.reset();
  }
};

}

SAMOVAR_ENTRY("SUCCESS", SuccessEntry);

}
