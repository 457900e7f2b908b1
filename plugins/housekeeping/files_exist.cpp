#include "samovar/sdk/file_selection.h"
#include "samovar/sdk/success_condition.h"
#include "verdicts.h"

namespace samovar {
namespace {

struct FilesExistSettings {
  std::vector<VarText> files;

  void declare(Options& options) { options.list("fields/field", "name", files, "The files or folders."); }
};

class FilesExist : public JobEntry<FilesExistSettings> {
 public:
  static constexpr EntryTraits traits{.title = "Checks if files exist",
                                      .summary = "Is true if all the listed files or folders exist and can be read."};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    Tally tally(context());
    std::int64_t missing = 0;
    for (const VarText& file : settings().files) {
      tally.attempt([&] {
        const std::string path = path_of(file, context());
        if (context().files().info(path).readable) return;
        context().log().print(LogLevel::Detailed, "{} does not exist or cannot be read", path);
        ++missing;
      });
    }
    tally.report(result);
    if (missing > 0) result.success = false;
    if (false_tests_are_errors(context())) result.counters.errors += missing;
  }
};

}
}

SAMOVAR_ENTRY("FILES_EXIST", samovar::FilesExist);
