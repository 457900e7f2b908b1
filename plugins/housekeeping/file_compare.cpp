#include "same_content.h"
#include "samovar/sdk/entry.h"
#include "samovar/sdk/file_selection.h"

namespace samovar {
namespace {

struct FileCompareSettings {
  VarText first;
  VarText second;
  bool adds_to_result = false;

  void declare(Options& options) {
    options.add("filename1", first, "One file.");
    options.add("filename2", second, "The other file.");
    options.add("add_filename_result", adds_to_result, "Whether both join the result files.");
  }
};

class FileCompare : public JobEntry<FileCompareSettings> {
 public:
  static constexpr EntryTraits traits{.title = "File compare", .summary = "Is true if two files hold the same bytes."};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    const std::string first = path_of(settings().first, context());
    const std::string second = path_of(settings().second, context());
    result.success = have_same_content(first, second, context());
    if (!settings().adds_to_result) return;
    context().add_result_file(result, {.path = first});
    context().add_result_file(result, {.path = second});
  }
};

}
}

SAMOVAR_ENTRY("FILE_COMPARE", samovar::FileCompare);
