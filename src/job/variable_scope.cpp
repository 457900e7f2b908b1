#include "samovar/sdk/variable_scope.h"

#include "samovar/execution.h"

namespace samovar {

void set_scoped_variable(Execution& from, VariableScope scope, std::string_view name,
                         std::optional<std::string_view> value) {
  const auto set_in = [&](Variables& variables) { value ? variables.set(name, *value) : variables.unset(name); };
  if (scope == VariableScope::Engine) set_in(from.engine().variables());
  const bool is_for_all = scope == VariableScope::Engine || scope == VariableScope::RootJob;

  Execution* run = &from;
  for (; run != nullptr && !run->flow().is_job; run = run->parent()) set_in(run->variables());
  const int wanted = scope == VariableScope::Job ? 1 : 2;
  int jobs = 0;
  for (; run != nullptr && run->flow().is_job; run = run->parent()) {
    set_in(run->variables());
    if (++jobs == wanted && !is_for_all) return;
  }
  if (is_for_all) return;
  fail(ErrorKind::Failure, "cannot set the variable {} in {}", quote(name),
       jobs == 0 ? "the job: no job runs this transformation" : "the job's parent: no job runs this job");
}

}
