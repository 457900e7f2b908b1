#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "samovar/engine.h"

namespace SAMOVAR_API samovar {

struct Problem {
  enum class Kind {
    Unsupported,  ///< Valid for Kettle, but Samovar cannot run it.
    Invalid,      ///< The file cannot be loaded.
    Graph,        ///< Hops are missing, or do not agree with the options.
    Option,       ///< An option has a value that it cannot have.
    Field,        ///< A step does not fit the fields that reach it.
    Connection,   ///< A database connection is not defined on this machine.
    Path,         ///< A Windows path that no map covers.
    SubFile,      ///< A sub-file is missing or has errors.
    Mistake,      ///< It runs, but is unlikely to do what was meant.
  };

  bool is_error;  ///< Else a warning: the flow may run all the same.
  Kind kind;
  std::string step;  ///< The step or job entry; empty for the file as a whole.
  std::string message;
};

/// "unsupported", "sub-file" and so on.
std::string_view kind_name(Problem::Kind kind);

struct CheckedFile {
  std::string path;
  std::vector<Problem> problems{};

  bool has_errors() const;
};

/// Finds what would stop these .ktr and .kjb files. It runs nothing, connects to nothing and writes nothing. Paths are
/// absolute. The result has those files in order, then the sub-files that they lead to, each once.
///
/// A variable that the engine lacks, or a parameter without a default, is taken to be set by the run: whatever depends
/// on it is not judged.
std::vector<CheckedFile> check_files(Engine& engine, const std::vector<std::string>& paths);

}
