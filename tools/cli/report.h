#pragma once

#include <deque>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include "cli/drawing.h"
#include "samovar/result.h"

namespace samovar::cli {

/// What a run did. Its size does not grow with the rows, or with the turns of a loop. Times are in seconds.
struct Report {
  struct Reject {
    std::string field;
    std::string reason;
    std::vector<std::pair<std::string, std::string>> row;
  };

  /// A step, summed over its copies and over all runs of its transformation.
  struct Step {
    Counters counters{};
    std::size_t copies = 0;  ///< 0 if it never ran.
    std::int64_t looked_up = 0, passed_on = 0;
    double working = 0, starved = 0, blocked = 0;
    std::vector<Reject> rejects{};

    /// The ledger: rows_in + added = passed_on + rejected + dropped. A source adds all its rows.
    std::int64_t rows_in() const { return counters.read - looked_up; }
    std::int64_t added() const { return std::max<std::int64_t>(passed_on + counters.rejected - rows_in(), 0); }
    std::int64_t dropped() const { return std::max<std::int64_t>(rows_in() - passed_on - counters.rejected, 0); }
  };

  struct Transformation {
    std::string name;
    std::string file;
    Drawing drawing;
    std::vector<Step> steps;             ///< By node.
    std::vector<std::int64_t> hop_rows;  ///< By arrow.
    std::int64_t runs = 0, failures = 0;
    double seconds = 0;

    /// The step whose copies each worked longest: the one that the others wait for.
    std::optional<std::size_t> bottleneck() const;
  };

  struct EntryRun {
    std::string job, entry;
    int depth;
    double start, seconds;
    bool success;
    std::int64_t errors;
  };

  std::string name;
  std::string file;
  std::int64_t start_millis = 0;
  double seconds = 0;
  bool success = false;
  std::string error;
  std::size_t memory_budget = 0, memory_held = 0, memory_resident = 0, spilled = 0;
  std::optional<Drawing> job;
  std::deque<EntryRun> timeline;  ///< The latest, in the order of their starts.
  std::int64_t entries_left_out = 0;
  std::list<Transformation> transformations;
};

std::string to_json(const Report& report);
/// A page that loads nothing and runs no script.
std::string to_html(const Report& report);

}
