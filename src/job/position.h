#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "samovar/result.h"

namespace samovar {

struct Checkpoint;

/// Where one strand of a job's walk stands. It is all that the walk needs to go on, so it is what a checkpoint holds.
struct Position {
  /// An entry that has run and still has hops to follow.
  struct Pending {
    std::size_t entry;
    std::size_t next_hop;
    Result result;
  };

  std::vector<Pending> pending{};
  /// The entry to run next, on `result`. Unset while parallel branches run, whose results add to `result`.
  std::optional<std::size_t> entry{};
  Result result{};
  std::vector<Position> branches{};

  /// How far `entry` has come: the result rows that it has finished, and the job that it is running.
  std::size_t row = 0;
  std::shared_ptr<Checkpoint> sub_job{};

  void rewind_entry() {
    row = 0;
    sub_job.reset();
  }
};

/// The variables that a job has changed since it began. An unset value means that the variable was removed.
using VariableChanges = std::map<std::string, std::optional<std::string>>;

/// What is stored of one job.
struct Checkpoint {
  std::string job_digest{};      ///< Of the job's XML.
  std::string command_digest{};  ///< Of the top job's parameters and arguments.
  /// A sub-job's file. Within the top job's folder it is relative, so that the folder may move.
  std::string file{};
  bool is_beside_top = false;
  std::vector<VariableChanges> scopes{};
  /// Changed variables that are left out as secrets, with the entry that set each.
  std::map<std::string, std::size_t> withheld{};
  Position position{};
};

/// A parallel branch adds its counters, rows and files, but not its boolean.
void add_branch_result(Result& total, const Result& branch);

}
