#include "samovar/sdk/file_target.h"
#include "samovar/sdk/result_files.h"
#include "samovar/sdk/success_condition.h"
#include "transfer.h"

namespace samovar {
namespace {

enum class Action { Copy, Move, Delete };

struct ProcessResultFilenamesSettings {
  Action action = Action::Copy;
  VarText folder;
  bool creates_folder = false;
  bool overwrites = false;
  DatedName name;
  bool drops_sources = false;
  bool adds_targets = false;
  bool has_wildcard = false;
  WildcardSettings wildcard;
  SuccessCondition condition;

  void declare(Options& options) {
    options.choice("action", action, {{"copy", Action::Copy}, {"move", Action::Move}, {"delete", Action::Delete}},
                   "What to do with each file.");
    options.add("destination_folder", folder, "The folder to copy or move to.");
    options.add("CreateDestinationFolder", creates_folder, "Whether to create that folder.");
    options.add("OverwriteFile", overwrites,
                "Whether an existing file is replaced; if not, it is kept without an error.");
    name.declare(options, {.before_extension = "AddDateBeforeExtension"}, "the new name");
    options.add("RemovedSourceFilename", drops_sources, "Whether the old name leaves the result files.");
    options.add("AddDestinationFilename", adds_targets, "Whether the new name joins them.");
    options.add("specify_wildcard", has_wildcard, "Whether the wildcards choose among the files.");
    wildcard.declare(options, "a file's name");
    condition.declare(options, "nr_errors_less_than");
  }
};

class ProcessResultFilenames : public JobEntry<ProcessResultFilenamesSettings> {
 public:
  static constexpr EntryTraits traits{.title = "Process result filenames",
                                      .summary = "Copies, moves or deletes the result files."};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    if (settings().action != Action::Delete) {
      folder_ = path_of(settings().folder, context());
      require_folder(folder_, settings().creates_folder, context());
    }
    const Wildcard wildcard = settings().has_wildcard ? settings().wildcard.compile(context()) : Wildcard();
    Tally tally(settings().condition, context());
    for (const ResultFile& file : result.files) {
      tally.attempt([&] {
        existing(file.path, context());
        if (!wildcard.admits(short_name(file.path))) return;
        if (process(file.path)) tally.count_done();
      });
    }
    std::erase_if(result.files, [&](const ResultFile& file) { return dropped_.contains(file.path); });
    ResultFileAdder added(result, context(), settings().adds_targets);
    for (const std::string& target : targets_) added.add(target);
    tally.report(result);
    result.counters.written = tally.done();
  }

 private:
  /// False if the file is left alone.
  bool process(const std::string& path) {
    if (settings().action == Action::Delete) {
      context().files().remove(path);
      dropped_.insert(path);
      return true;
    }
    const std::string wanted = settings().name.apply(child_path(folder_, short_name(path)), context());
    const auto target = choose_target(wanted, settings().overwrites ? IfExists::Overwrite : IfExists::Keep, context());
    if (!target) return false;
    if (settings().action == Action::Copy) {
      context().files().copy(path, *target);
    } else if (*target != path) {
      mover_.move(path, *target);
    }
    if (settings().drops_sources) dropped_.insert(path);
    targets_.push_back(*target);
    return true;
  }

  std::string folder_;
  Mover mover_{context()};
  std::unordered_set<std::string> dropped_;
  std::vector<std::string> targets_;
};

}
}

SAMOVAR_ENTRY("COPY_MOVE_RESULT_FILENAMES", samovar::ProcessResultFilenames);
