#include "samovar/sdk/safe_removal.h"
#include "transfer.h"
#include "verdicts.h"

namespace samovar {
namespace {

struct DeleteFileSettings {
  VarText file;
  bool must_exist = false;

  void declare(Options& options) {
    options.add("filename", file, "The file, or an empty folder.");
    options.add("fail_if_file_not_exists", must_exist, "Whether the entry is false if the file is missing.");
  }
};

class DeleteFile : public JobEntry<DeleteFileSettings> {
 public:
  static constexpr EntryTraits traits{.title = "Delete file", .summary = "Deletes one file."};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    const FileInfo file = context().files().info(path_to_remove(settings().file, context()));
    result.success = true;
    if (is_link(file.path) || file.kind == FileInfo::Kind::File) {
      context().files().remove(file.path);
    } else if (file.is_folder()) {
      remove_if_empty(file.path);
      if (!context().files().info(file.path).exists()) return;
      // True, but with an error. Pinned by delete-file.
      context().log().print(LogLevel::Error, "cannot delete {}: the folder is not empty", file.path);
      ++result.counters.errors;
    } else if (settings().must_exist) {
      decline(result, context(), file.path + " does not exist");
    }
  }
};

}
}

SAMOVAR_ENTRY("DELETE_FILE", samovar::DeleteFile);
