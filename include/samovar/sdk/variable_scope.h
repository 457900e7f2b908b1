#pragma once

#include <optional>
#include <string_view>

#include "samovar/api.h"

namespace SAMOVAR_API samovar {

class Execution;

/// How far up a variable is set. Each scope includes those before it.
enum class VariableScope {
  Job,        ///< The nearest job: CURRENT_JOB in a job entry, PARENT_JOB in a step.
  ParentJob,  ///< The job that runs it: PARENT_JOB in a job entry, GP_JOB in a step.
  RootJob,    ///< Every job above, up to one that a step runs.
  Engine,     ///< Kettle's JVM: every flow above, and the runs that the engine starts later.
};

/// Sets a variable, or unsets it, in `from`, in the transformations between it and its job, and as far up as `scope`
/// says. Throws if Job or ParentJob names a job that does not exist; the nearer flows have the value by then.
void set_scoped_variable(Execution& from, VariableScope scope, std::string_view name,
                         std::optional<std::string_view> value);

}
