#pragma once

#include "samovar/sdk/file_target.h"
#include "transfer.h"

/// What Zip file and Unzip file have in common.
namespace samovar {

/// What becomes of the files that have been packed or unpacked.
struct Afterwards {
  enum class Action { Keep, Delete, Move };

  Action action = Action::Keep;
  VarText folder;
  bool creates_folder = false;

  void declare(Options& options, std::string_view action_path) {
    options.choice(action_path, action,
                   {{"0", Action::Keep}, {"1", Action::Delete}, {"2", Action::Move}, {"-1", Action::Keep}},
                   "What becomes of the sources once all is written: 0 keeps, 1 deletes and 2 moves them.");
    options.add("movetodirectory", folder, "The folder that they move to.");
    options.add("createMoveToDirectory|create_move_to_directory", creates_folder, "Whether to create that folder.");
  }

  bool removes() const { return action != Action::Keep; }
  /// Checks or creates the folder, before any work is done.
  void prepare(Context& context) const {
    if (action == Action::Move) require_folder(path_of(folder, context), creates_folder, context);
  }
  /// `name` is the file's path below the folder.
  void apply(const std::string& path, std::string_view name, Mover& mover, Context& context) const {
    if (action == Action::Delete) context.files().remove(path);
    if (action != Action::Move) return;
    const std::string target = child_path(path_of(folder, context), name);
    if (target != path) mover.move(path, target);
  }
};

/// Kettle's stamp for a unique name, with the day before the month and a clock of 12 hours.
inline constexpr std::string_view unique_name_mask = "yyyyddMM_hhmmssSSS";

}
