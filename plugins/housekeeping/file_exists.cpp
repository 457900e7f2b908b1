#include "samovar/sdk/entry.h"
#include "samovar/sdk/file_selection.h"

namespace samovar {
namespace {

struct FileExistsSettings {
  VarText file;

  void declare(Options& options) { options.add("filename", file, "The file or folder; not a wildcard."); }
};

class FileExists : public JobEntry<FileExistsSettings> {
 public:
  static constexpr EntryTraits traits{.title = "File exists",
                                      .summary = "Is true if a file or folder exists and can be read."};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    result.success = context().files().info(path_of(settings().file, context())).readable;
  }
};

}
}

SAMOVAR_ENTRY("FILE_EXISTS", samovar::FileExists);
