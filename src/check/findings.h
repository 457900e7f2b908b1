#pragma once

#include <functional>

#include "check/idle_run.h"
#include "samovar/check.h"
#include "samovar/job_meta.h"
#include "trans/plan.h"

namespace samovar {

/// The problems of one step or job entry, added to those of its file.
class Findings {
 public:
  Findings(std::vector<Problem>& problems, std::string step) : problems_(problems), step_(std::move(step)) {}

  /// A message that the step has already is left out.
  void add(bool is_error, Problem::Kind kind, const std::string& message);
  void warn(Problem::Kind kind, const std::string& message) { add(false, kind, message); }

  /// Returns whether `action` succeeded. Its failure is a problem of that kind, unless it is Unsupported, which is
  /// always an error, or unless a run might not meet it: a file may appear by then, and a variable may be set.
  bool attempt(bool is_error, Problem::Kind kind, const std::function<void()>& action);

 private:
  std::vector<Problem>& problems_;
  std::string step_;
};

/// Whether expanded text still names a variable.
bool has_unset_variable(std::string_view text);

void check_steps(IdleRun& run, const TransMeta& trans, std::vector<Problem>& problems);
void check_entries(IdleRun& run, const JobMeta& job, std::vector<Problem>& problems);

/// What any step or entry may have among its options: connections, file names and date masks.
void check_common_options(XmlNode xml, IdleContext& context, Findings& findings);
void check_connection(std::string_view name, IdleContext& context, Findings& findings);
/// Unsorted input where sorted input is needed, and copies of a step that needs all rows.
void check_placement(const TransMeta& trans, const StepPlan& plan, Findings& findings);

}
