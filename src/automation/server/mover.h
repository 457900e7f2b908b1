#pragma once

#include <set>
#include <string>
#include <vector>

#include "automation/repository.h"
#include "samovar/sdk/files.h"

namespace samovar::automation {

/// Keeps folders and repository in step. A move is first written to the repository, in the Change that calls for it,
/// and made after the commit; a restart makes those that are left. No move overwrites a file.
class Mover {
 public:
  /// Finishes this server's moves from before a crash.
  Mover(Repository& repository, const Files& files);

  /// Whether a file is there or on its way.
  bool is_taken(const std::string& path) const;
  /// Plans a move, and returns the new path: in `folder`, with a numbered suffix if the name is taken. Returns `from`
  /// if there is no such file. Without a `name` the file keeps its own.
  std::string move(const std::string& from, const std::string& folder, std::string_view name = {});
  /// Plans the writing of a small file.
  void write(const std::string& path, const std::string& content);
  /// Commits the change and carries out the plan. A move that fails leaves its file in place, and an event.
  void commit(Repository::Change& change);
  /// Drops the record of the moves that have been made. The next plan does so too.
  void forget_moves();

 private:
  struct Move {
    /// Without a source, the content is written.
    std::string source, target, fingerprint, content;
  };

  void plan(Move move);
  void carry_out(const Move& move);
  std::string free_path(const std::string& wanted) const;

  Repository& repository_;
  const Files& files_;
  std::vector<Move> plan_;
  std::set<std::string> targets_;
  bool has_old_records_ = false;
};

/// <area>/<SYS>/<today>, or <area>/<today> without a job.
std::string dated_folder(const std::string& area, const Job* job, Day today);
/// Makes the folder if need be. Throws an Io error.
void write_file(const std::string& path, std::string_view content, bool appends = false);

}
