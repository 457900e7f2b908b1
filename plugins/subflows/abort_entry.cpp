#include "samovar/sdk/entry.h"

namespace samovar::subflows {
namespace {

struct AbortSettings {
  VarText message{"The job was aborted"};
  void declare(Options& options) { options.add("message", message, "The error to log."); }
};

class AbortEntry final : public JobEntry<AbortSettings> {
 public:
  using JobEntry::JobEntry;
  static constexpr EntryTraits traits{
      .title = "Abort job", .summary = "Ends this job, but not its parent, with an error.", .gives_up = true};

  void run(Result& /*result*/) override {
    context().stop_job();
    throw Error(ErrorKind::Failure, context().expand(settings().message));
  }
};

}

SAMOVAR_ENTRY("ABORT", AbortEntry);

}
