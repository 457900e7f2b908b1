#include <algorithm>

#include "same_content.h"
#include "samovar/sdk/entry.h"
#include "samovar/sdk/file_selection.h"

namespace samovar {
namespace {

enum class Compared { All, Files, Folders, Matching };

struct FoldersCompareSettings {
  VarText first;
  VarText second;
  Subfolders subfolders;
  Compared compared = Compared::All;
  VarText wildcard;
  bool compares_sizes = false;
  bool compares_content = false;

  void declare(Options& options) {
    options.add("filename1", first, "One folder, or a file.");
    options.add("filename2", second, "The other.");
    subfolders.declare(options);
    options.choice("compareonly", compared,
                   {{"all", Compared::All},
                    {"only_files", Compared::Files},
                    {"only_folders", Compared::Folders},
                    {"specify", Compared::Matching}},
                   "What counts; `specify` means whatever matches the wildcard.");
    options.add("wildcard", wildcard, "A regular expression on a file's or folder's name.");
    options.add("compare_filesize", compares_sizes, "Whether files must have the same size.");
    options.add("compare_filecontent", compares_content, "Whether files must hold the same bytes.");
  }
};

class FoldersCompare : public JobEntry<FoldersCompareSettings> {
 public:
  static constexpr EntryTraits traits{
      .title = "Compare folders",
      .summary = "Is true if two folders hold the same names, or two files the same bytes."};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    const FileInfo first = existing(path_of(settings().first, context()), context());
    const FileInfo second = existing(path_of(settings().second, context()), context());
    result.success =
        first.kind == second.kind && (first.is_folder() ? are_alike(first.path, second.path)
                                                        : have_same_content(first.path, second.path, context()));
  }

 private:
  bool are_alike(const std::string& first, const std::string& second) const {
    const std::vector<FileInfo> ones = items_of(first);
    const std::vector<FileInfo> others = items_of(second);
    return std::equal(ones.begin(), ones.end(), others.begin(), others.end(),
                      [&](const FileInfo& a, const FileInfo& b) {
                        if (a.kind != b.kind || path_below(first, a.path) != path_below(second, b.path)) return false;
                        if (a.is_folder()) return true;
                        if (settings().compares_sizes && a.size != b.size) return false;
                        return !settings().compares_content || have_same_content(a.path, b.path, context());
                      });
  }

  std::vector<FileInfo> items_of(const std::string& folder) const {
    const Wildcard wildcard(settings().compared == Compared::Matching ? context().expand(settings().wildcard) : "");
    std::vector<FileInfo> items = list_below(folder, settings().subfolders.to_read(), context());
    std::erase_if(items, [&](const FileInfo& item) {
      return settings().compared == (item.is_folder() ? Compared::Files : Compared::Folders) ||
             !wildcard.admits(short_name(item.path));
    });
    return items;
  }
};

}
}

SAMOVAR_ENTRY("FOLDERS_COMPARE", samovar::FoldersCompare);
