#include "samovar/sdk/file_selection.h"
#include "samovar/sdk/result_files.h"
#include "samovar/sdk/success_condition.h"

namespace samovar {
namespace {

struct AddResultFilenamesSettings {
  bool clears = false;
  Subfolders subfolders;
  LineList<MaskedPath> list;

  void declare(Options& options) {
    options.add("delete_all_before", clears, "Whether to drop the result files so far.");
    subfolders.declare(options);
    list.declare(options);
  }
};

class AddResultFilenames : public JobEntry<AddResultFilenamesSettings> {
 public:
  static constexpr EntryTraits traits{.title = "Add filenames to result",
                                      .summary = "Adds existing files to the result files."};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    if (settings().clears) result.files.clear();
    Tally tally(context());
    ResultFileAdder added(result, context());
    for (const MaskedPath& line : settings().list.lines(result, context())) {
      tally.attempt([&] {
        const FileInfo source = existing(path_of(line.path, context()), context());
        for (const FileInfo& file : line.select(source, settings().subfolders.to_read(), context()))
          added.add(file.path);
      });
    }
    tally.report(result);
  }
};

}
}

SAMOVAR_ENTRY("ADD_RESULT_FILENAMES", samovar::AddResultFilenames);
