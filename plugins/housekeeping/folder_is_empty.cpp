#include <algorithm>

#include "samovar/sdk/file_selection.h"
#include "samovar/sdk/file_target.h"
#include "verdicts.h"

namespace samovar {
namespace {

struct FolderIsEmptySettings {
  VarText folder;
  Subfolders subfolders;
  bool has_wildcard = false;
  VarText wildcard;

  void declare(Options& options) {
    options.add("foldername", folder, "The folder, which must exist.");
    subfolders.declare(options);
    options.add("specify_wildcard", has_wildcard, "Whether only files that match the wildcard count.");
    options.add("wildcard", wildcard, "A regular expression on a file's name.");
  }
};

class FolderIsEmpty : public JobEntry<FolderIsEmptySettings> {
 public:
  static constexpr EntryTraits traits{.title = "Check if a folder is empty",
                                      .summary = "Is true if a folder holds no files; subfolders do not count."};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    const std::string folder = path_of(settings().folder, context());
    require_folder(folder, false, context());
    const Wildcard wildcard(settings().has_wildcard ? context().expand(settings().wildcard) : "");
    const std::vector<FileInfo> items = list_below(folder, settings().subfolders.to_read(), context());
    result.success = std::all_of(items.begin(), items.end(), [&](const FileInfo& item) {
      return item.is_folder() || !wildcard.admits(short_name(item.path));
    });
    if (result.success)
      result.counters.input = std::count_if(items.begin(), items.end(), std::mem_fn(&FileInfo::is_folder));
    if (!result.success && false_tests_are_errors(context())) ++result.counters.errors;
  }
};

}
}

SAMOVAR_ENTRY("FOLDER_IS_EMPTY", samovar::FolderIsEmpty);
