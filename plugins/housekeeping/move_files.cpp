#include <algorithm>

#include "samovar/sdk/file_target.h"
#include "samovar/sdk/result_files.h"
#include "samovar/sdk/success_condition.h"
#include "transfer.h"

namespace samovar {
namespace {

enum class OnClash { Keep, Overwrite, Unique, Fail, DeleteSource, MoveAside };

struct MoveFilesSettings {
  TransferSettings transfer;
  bool moves_empty_folders = false;
  bool flattens = false;
  bool simulates = false;
  DatedName name;
  SuccessCondition condition;
  OnClash on_clash = OnClash::Keep;
  VarText aside_folder;
  bool creates_aside_folder = false;
  DatedName aside_name;
  IfExists on_aside_clash = IfExists::Keep;

  void declare(Options& options) {
    transfer.declare(options);
    options.add("move_empty_folders", moves_empty_folders,
                "Whether a line without a wildcard moves the subfolders themselves too.");
    options.add("DoNotKeepFolderStructure", flattens,
                "Whether files from subfolders go straight into the destination.");
    options.add("simulate", simulates, "Whether to move nothing. Missing destination folders are still created.");
    name.declare(options, {.before_extension = "AddDateBeforeExtension"}, "a moved file's name");
    condition.declare(options, "nr_errors_less_than");
    declare_clashes(options);
  }

  void declare_clashes(Options& options) {
    options.choice(
        "iffileexists", on_clash,
        {{"do_nothing", OnClash::Keep},
         {"overwrite_file", OnClash::Overwrite},
         {"unique_name", OnClash::Unique},
         {"fail", OnClash::Fail},
         {"delete_file", OnClash::DeleteSource},
         {"move_file", OnClash::MoveAside}},
        "What to do if the destination exists; `delete_file` deletes the source and `move_file` moves it aside.");
    options.add("destinationFolder", aside_folder, "The folder for files that are moved aside.");
    options.add("create_move_to_folder", creates_aside_folder, "Whether to create that folder.");
    aside_name.declare(options,
                       {"add_moved_date", "add_moved_time", "SpecifyMoveFormat", "moved_date_time_format",
                        "AddMovedDateBeforeExtension"},
                       "the name of a file that is moved aside");
    options.choice("ifmovedfileexists", on_aside_clash,
                   {{"do_nothing", IfExists::Keep},
                    {"overwrite_file", IfExists::Overwrite},
                    {"unique_name", IfExists::Unique},
                    {"fail", IfExists::Fail}},
                   "What to do if that name exists too.");
  }
};

/// The work of one line.
class LineMove {
 public:
  LineMove(const MoveFilesSettings& settings, const TransferLine& line, Context& context, Tally& tally,
           ResultFileAdder& moved)
      : settings_(settings),
        context_(context),
        tally_(tally),
        moved_(moved),
        mover_(context),
        transfer_(settings.transfer.prepare(line, context, true)) {}

  /// A line that is left undone is an error, besides those of its files (move-files-destination-exists).
  void run() {
    if (!transfer_.misfit.empty()) fail(ErrorKind::Invalid, "{}", transfer_.misfit);
    const FileInfo& source = transfer_.source;
    if (source.is_folder()) move_content();
    bool is_done = false;
    if (tally_.attempt([&] { is_done = source.is_folder() || move_file(source.path); }) && !is_done)
      fail(ErrorKind::Io, "the destination of {} exists already", source.path);
    if (!is_done) fail(ErrorKind::Io, "the move of {} is given up", source.path);
  }

 private:
  void move_content() {
    const Wildcard wildcard(transfer_.wildcard);
    std::vector<FileInfo> items =
        list_below(transfer_.source.path, settings_.transfer.subfolders.to_remove(), context_);
    if (transfer_.destination.starts_with(transfer_.source.path + "/")) {
      std::erase_if(items,
                    [&](const FileInfo& item) { return (item.path + "/").starts_with(transfer_.destination + "/"); });
    }
    const std::vector<std::string> folders = folders_to_move(items);
    for (const FileInfo& item : items) {
      if (!item.is_folder() && wildcard.admits(short_name(item.path))) tally_.attempt([&] { move_file(item.path); });
    }
    for (const std::string& folder : folders) {
      if (tally_.attempt([&] { move_emptied_folder(folder); })) tally_.count_done();
    }
  }

  /// Each comes before the folder that holds it.
  std::vector<std::string> folders_to_move(const std::vector<FileInfo>& items) const {
    std::vector<std::string> folders;
    if (!settings_.transfer.subfolders.included || !settings_.moves_empty_folders || !transfer_.wildcard.empty())
      return folders;
    for (const FileInfo& item : items) {
      if (!item.is_folder() || target_of(item.path) == item.path) continue;
      if (!spares_clashes() || !context_.files().info(target_of(item.path)).exists()) folders.push_back(item.path);
    }
    std::reverse(folders.begin(), folders.end());
    return folders;
  }

  void move_emptied_folder(const std::string& folder) const {
    if (settings_.simulates) return;
    context_.files().create_folders(target_of(folder));
    remove_if_empty(folder);
  }

  bool spares_clashes() const { return settings_.on_clash == OnClash::Keep || settings_.on_clash == OnClash::Fail; }

  std::string target_of(const std::string& path) const {
    const bool is_flat = settings_.flattens && transfer_.is_to_folder;
    return is_flat ? child_path(transfer_.destination, short_name(path)) : transfer_.target_of(path);
  }

  /// Returns whether Kettle counts the file as moved.
  bool move_file(const std::string& source) {
    const std::string target = settings_.name.apply(target_of(source), context_);
    const bool is_done =
        context_.files().info(target).exists() ? resolve_clash(source, target) : move_to(source, target);
    if (is_done) tally_.count_done();
    return is_done;
  }

  bool resolve_clash(const std::string& source, const std::string& target) {
    const DatedName stamp = DatedName::masked("ddMMyyyy_HHmmssSSS", settings_.aside_name.before_extension);
    switch (settings_.on_clash) {
      case OnClash::Keep: return move_to(source, choose_target(target, IfExists::Keep, context_));
      case OnClash::Fail: return move_to(source, choose_target(target, IfExists::Fail, context_));
      case OnClash::Overwrite: return move_to(source, target);
      case OnClash::Unique: return move_to(source, choose_target(target, IfExists::Unique, context_, stamp));
      case OnClash::MoveAside: return move_aside(source, short_name(target));
      case OnClash::DeleteSource: break;
    }
    require_distinct(source, target);
    if (!settings_.simulates) context_.files().remove(source);
    return true;
  }

  bool move_aside(const std::string& source, std::string_view name) {
    const std::string aside =
        settings_.aside_name.apply(child_path(path_of(settings_.aside_folder, context_), name), context_);
    const bool is_taken = context_.files().info(aside).exists();
    const DatedName stamp = DatedName::masked("_ddMMyyyy_HHmmssSSS", false);
    return move_to(source, choose_target(aside, settings_.on_aside_clash, context_, stamp)) && is_taken;
  }

  bool move_to(const std::string& source, const std::optional<std::string>& target) {
    if (!target) return false;
    if (settings_.simulates) {
      context_.log().print(LogLevel::Basic, "Would move {} to {}", source, *target);
    } else {
      mover_.move(source, *target);
    }
    // Pinned by move-files-names-and-conditions.
    if (!spares_clashes()) moved_.add(*target);
    return true;
  }

  const MoveFilesSettings& settings_;
  Context& context_;
  Tally& tally_;
  ResultFileAdder& moved_;
  Mover mover_;
  Transfer transfer_;
};

class MoveFiles : public JobEntry<MoveFilesSettings> {
 public:
  static constexpr EntryTraits traits{.title = "Move files", .summary = "Moves files, or what folders hold."};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    if (settings().on_clash == OnClash::MoveAside) {
      require_folder(path_of(settings().aside_folder, context()), settings().creates_aside_folder, context());
    }
    Tally tally(settings().condition, context());
    ResultFileAdder moved(result, context(), settings().transfer.adds_to_result);
    for (const TransferLine& line : settings().transfer.lines(result, context())) {
      tally.attempt([&] { LineMove(settings(), line, context(), tally, moved).run(); });
    }
    tally.report(result);
    result.counters.written = tally.done();
  }
};

}
}

SAMOVAR_ENTRY("MOVE_FILES", samovar::MoveFiles);
