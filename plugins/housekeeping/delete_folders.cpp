#include "samovar/sdk/entry.h"
#include "samovar/sdk/file_selection.h"
#include "samovar/sdk/safe_removal.h"
#include "samovar/sdk/success_condition.h"

namespace samovar {
namespace {

struct FolderLine {
  static constexpr std::size_t columns = 1;
  static constexpr std::string_view meaning = "folder";

  VarText folder;

  void declare(Options& options) { options.add("name", folder, "A folder."); }
  static FolderLine of(const TextRow& row) { return {{row[0]}}; }
};

struct DeleteFoldersSettings {
  LineList<FolderLine> list;
  SuccessCondition condition;

  void declare(Options& options) {
    list.declare(options);
    condition.declare(options, "limit_folders");
  }
};

class DeleteFolders : public JobEntry<DeleteFoldersSettings> {
 public:
  static constexpr EntryTraits traits{.title = "Delete folders",
                                      .summary = "Deletes folders with all that they hold. A missing one is no error."};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    Tally tally(settings().condition, context());
    for (const FolderLine& line : settings().list.lines(result, context())) {
      if (!line.folder.empty() && tally.attempt([&] { delete_folder(line.folder); })) tally.count_done();
    }
    tally.report(result);
    result.counters.deleted = tally.done();
  }

 private:
  void delete_folder(const VarText& name) const {
    const std::string path =
        settings().list.from_rows ? path_to_remove(name.raw, context()) : path_to_remove(name, context());
    if (context().files().info(path).kind == FileInfo::Kind::File) fail(ErrorKind::Io, "{} is not a folder", path);
    remove_tree(path);
    context().log().print(LogLevel::Detailed, "Deleted {}", path);
  }
};

}
}

SAMOVAR_ENTRY("DELETE_FOLDERS", samovar::DeleteFolders);
