#include "samovar/sdk/entry.h"
#include "samovar/sdk/file_selection.h"
#include "samovar/sdk/safe_removal.h"
#include "samovar/sdk/strings.h"
#include "samovar/sdk/success_condition.h"

namespace samovar {
namespace {

struct DeleteFilesSettings {
  LineList<MaskedPath> list;
  Subfolders subfolders;

  void declare(Options& options) {
    list.declare(options);
    subfolders.declare(options);
  }
};

class DeleteFiles : public JobEntry<DeleteFilesSettings> {
 public:
  static constexpr EntryTraits traits{
      .title = "Delete files",
      .summary = "Deletes files by name or wildcard, but no folders. A missing name is no error."};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    Tally tally(context());
    for (const MaskedPath& line : settings().list.lines(result, context())) {
      if (!strip(line.path.raw).empty()) tally.attempt([&] { delete_line(line, tally); });
    }
    tally.report(result);
  }

 private:
  void delete_line(const MaskedPath& line, Tally& tally) const {
    const FileInfo source = context().files().info(path_to_remove(line.path, context()));
    const Wildcard wildcard(source.is_folder() ? wildcard_to_remove(line.wildcard, context()) : "");
    for (const FileInfo& file : select_files(source, wildcard, settings().subfolders.to_remove(), context())) {
      tally.attempt([&] {
        context().files().remove(file.path);
        context().log().print(LogLevel::Detailed, "Deleted {}", file.path);
      });
    }
  }
};

}
}

SAMOVAR_ENTRY("DELETE_FILES", samovar::DeleteFiles);
