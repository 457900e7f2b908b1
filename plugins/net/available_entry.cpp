#include "availability.h"
#include "samovar/sdk/entry.h"

namespace samovar {
namespace {

struct AvailableEntrySettings {
  VarText url;
  AvailabilitySettings service;

  void declare(Options& options) {
    options.add("url", url, "The http: or https: address.");
    service.declare(options);
  }
};

class AvailableEntry final : public JobEntry<AvailableEntrySettings> {
 public:
  static constexpr EntryTraits traits{.title = "Check webservice availability",
                                      .summary = "Is true if the address answers a GET without an error."};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    settings().service.ask(context().expand(settings().url), context());
    result.success = true;
  }
};

}

SAMOVAR_ENTRY("WEBSERVICE_AVAILABLE", AvailableEntry);

}
