#include "samovar/sdk/file_target.h"
#include "samovar/sdk/result_files.h"
#include "samovar/sdk/safe_removal.h"
#include "samovar/sdk/success_condition.h"
#include "transfer.h"

namespace samovar {
namespace {

struct CopyFilesSettings {
  TransferSettings transfer;
  bool copies_empty_folders = false;
  bool overwrites = false;
  bool removes_sources = false;

  void declare(Options& options) {
    transfer.declare(options);
    options.add("copy_empty_folders", copies_empty_folders,
                "Whether a line without a wildcard copies empty subfolders.");
    options.add("overwrite_files", overwrites,
                "Whether an existing file is replaced; if not, it is kept without an error.");
    options.add("remove_source_files", removes_sources, "Whether a file is deleted once its copy is on disk.");
  }
};

class CopyFiles : public JobEntry<CopyFilesSettings> {
 public:
  static constexpr EntryTraits traits{.title = "Copy files", .summary = "Copies files, or what folders hold."};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    Tally tally(context());
    ResultFileAdder copies(result, context(), settings().transfer.adds_to_result);
    for (const TransferLine& line : settings().transfer.lines(result, context())) {
      tally.attempt(
          [&] { copy_all(settings().transfer.prepare(line, context(), settings().removes_sources), copies); });
    }
    tally.report(result);
  }

 private:
  void copy_all(const Transfer& transfer, ResultFileAdder& copies) const {
    // Logged, but not counted. Pinned by file-entries-errors-and-folders.
    if (!transfer.misfit.empty()) return context().log().write(LogLevel::Error, transfer.misfit);
    if (!transfer.source.is_folder()) return copy(transfer.source.path, transfer, copies);
    const Subfolders& subfolders = settings().transfer.subfolders;
    const bool makes_folders = subfolders.included && settings().copies_empty_folders && transfer.wildcard.empty();
    const Wildcard wildcard(transfer.wildcard);
    for (const FileInfo& item : list_below(transfer.source.path, subfolders.to_read(), context())) {
      context().check_stop();
      if (item.is_folder() && makes_folders) context().files().create_folders(transfer.target_of(item.path));
      if (!item.is_folder() && wildcard.admits(short_name(item.path))) copy(item.path, transfer, copies);
    }
  }

  void copy(const std::string& source, const Transfer& transfer, ResultFileAdder& copies) const {
    const auto target = choose_target(transfer.target_of(source),
                                      settings().overwrites ? IfExists::Overwrite : IfExists::Keep, context());
    if (!target) return;
    const bool removes = settings().removes_sources && !is_behind_link(transfer.source.path, source);
    if (removes) require_distinct(source, *target);
    context().files().create_folders(parent_folder(*target));
    context().files().copy(source, *target);
    context().log().print(LogLevel::Detailed, "Copied {} to {}", source, *target);
    copies.add(*target);
    if (!removes) return;
    make_durable(*target);
    context().files().remove(source);
  }
};

}
}

SAMOVAR_ENTRY("COPY_FILES", samovar::CopyFiles);
