#pragma once

#include <optional>
#include <vector>

#include "samovar/result.h"

namespace samovar {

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
};

/// A parallel branch adds its counters, rows and files, but not its boolean.
void add_branch_result(Result& total, const Result& branch);

}
