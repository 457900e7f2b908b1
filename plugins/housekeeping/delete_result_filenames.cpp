#include "samovar/sdk/entry.h"
#include "samovar/sdk/file_selection.h"

namespace samovar {
namespace {

struct DeleteResultFilenamesSettings {
  bool has_wildcard = false;
  WildcardSettings wildcard;

  void declare(Options& options) {
    options.add("specify_wildcard", has_wildcard, "Whether to drop only the existing files that the wildcards choose.");
    wildcard.declare(options, "a file's name");
  }
};

class DeleteResultFilenames : public JobEntry<DeleteResultFilenamesSettings> {
 public:
  static constexpr EntryTraits traits{.title = "Delete filenames from result",
                                      .summary = "Drops files from the result, not from the disk."};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    result.success = true;
    if (!settings().has_wildcard) return result.files.clear();
    const Wildcard wildcard = settings().wildcard.compile(context());
    std::erase_if(result.files, [&](const ResultFile& file) {
      return wildcard.admits(short_name(file.path)) && context().files().info(file.path).exists();
    });
  }
};

}
}

SAMOVAR_ENTRY("DELETE_RESULT_FILENAMES", samovar::DeleteResultFilenames);
