#include "cli/progress.h"

#include <algorithm>

#include "cli/console.h"
#include "cli/markup.h"

namespace samovar::cli {
namespace {

/// All the copies of a step.
struct StepProgress {
  std::string name;
  std::int64_t rows = 0;
  std::int64_t errors = 0;
  std::chrono::duration<double> elapsed{};
  std::vector<double> shares{};
  bool finished = true;

  void add(const StepStatus& copy) {
    const Counters& lines = copy.counters;
    rows += lines.read > 0 ? lines.read : lines.input > 0 ? lines.input : lines.written;
    errors += lines.errors + lines.rejected;
    elapsed = std::max<std::chrono::duration<double>>(elapsed, copy.elapsed);
    if (copy.progress) shares.push_back(*copy.progress);
    finished = finished && copy.finished;
  }

  std::string state() const {
    constexpr int width = 16;
    if (finished) return "done";
    if (shares.empty()) return "running";
    const double share = std::clamp(*std::min_element(shares.begin(), shares.end()), 0.0, 1.0);
    const std::string bar(static_cast<std::size_t>(share * width), '#');
    return fmt::format("[{:<{}}] {:3}%", bar, width, static_cast<int>(share * 100));
  }
};

std::string table_line(std::string_view step, std::string_view rows, std::string_view rate, std::string_view errors,
                       std::string_view state) {
  return fmt::format("{:<22.22} {:>13} {:>11} {:>7} {}", step, rows, rate, errors, state);
}

}

std::vector<std::string> progress_table(const std::vector<StepStatus>& copies) {
  std::vector<StepProgress> steps;
  for (const StepStatus& copy : copies) {
    if (steps.empty() || copy.copy == 0) steps.push_back({.name = copy.step});
    steps.back().add(copy);
  }
  std::stable_partition(steps.begin(), steps.end(), [](const StepProgress& step) { return !step.finished; });
  std::vector<std::string> table{table_line("Step", "Rows", "Rows/s", "Errors", "")};
  for (const StepProgress& step : steps) {
    const double rate = static_cast<double>(step.rows) / std::max(step.elapsed.count(), 0.001);
    table.push_back(table_line(step.name, with_commas(step.rows), with_commas(static_cast<std::int64_t>(rate)),
                               with_commas(step.errors), step.state()));
  }
  return table;
}

void show_progress(Trans& trans, Console& console) {
  if (!console.is_terminal()) return;
  while (!trans.wait_for(std::chrono::milliseconds(250))) console.display(progress_table(trans.status()));
  console.display({});
}

}
