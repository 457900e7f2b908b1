#pragma once

#include "samovar/sdk/context.h"

/// The local side of an upload.
namespace samovar {

/// The files directly in a folder whose names match a wildcard.
struct FilesToSend {
  /// With `takes_away`, variables must not leave the folder's name or the wildcard empty.
  FilesToSend(const VarText& folder, const VarText& wildcard, bool takes_away, Context& context);

  std::vector<std::string> paths;
  bool has_folder = false;
  bool has_files = false;  ///< Whatever their names.
};

/// What becomes of a file that SFTP has sent.
struct AfterSending {
  enum class Action { Nothing, Delete, Move };

  Action action = Action::Nothing;
  bool creates_folder = false;
  bool adds_to_result = false;

  void declare(Options& options);
  /// For a move, resolves the folder's name and checks or creates it.
  std::string prepare_folder(const std::string& name, Context& context) const;
  /// Returns whether the file is to be added to the result.
  bool apply(const std::string& path, const std::string& folder, Context& context) const;
};

}
