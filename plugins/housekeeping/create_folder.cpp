#include "samovar/sdk/file_selection.h"
#include "verdicts.h"

namespace samovar {
namespace {

struct CreateFolderSettings {
  VarText folder;
  bool must_be_new = false;

  void declare(Options& options) {
    options.add("foldername", folder, "The folder.");
    options.add("fail_of_folder_exists", must_be_new, "Whether the entry is false if something has that name.");
  }
};

class CreateFolder : public JobEntry<CreateFolderSettings> {
 public:
  static constexpr EntryTraits traits{.title = "Create a folder", .summary = "Creates a folder and those above it."};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    const std::string path = path_of(settings().folder, context());
    result.success = true;
    if (!context().files().info(path).exists()) {
      context().files().create_folders(path);
    } else if (settings().must_be_new) {
      decline(result, context(), path + " exists already");
    }
  }
};

}
}

SAMOVAR_ENTRY("CREATE_FOLDER", samovar::CreateFolder);
