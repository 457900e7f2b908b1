#pragma once

#include <string>
#include <vector>

#include "samovar/execution.h"
#include "samovar/sdk/context.h"
#include "samovar/sdk/convert.h"

/// What all callers of a sub-flow do between loading it and reading its result.
namespace samovar::subflows {

/// A line of a caller's list of parameters.
struct Passed {
  std::string name;
  std::string field;
  VarText value;
};

/// The list as steps save it.
struct StepParameter : Passed {
  void declare(Options& options);
};

/// Gives a sub-flow its variables and parameters. `scope` holds the caller's variables, with the values from fields set
/// in it. A listed value that is not blank wins over those, and stays in it. A listed name that the sub-flow does not
/// declare becomes a variable. Without `inherits`, the sub-flow sees only the listed names and the variables that it
/// has already.
void pass_parameters(Execution& child, Variables& scope, const std::vector<Passed>& listed, bool inherits);

/// The same for a step, whose sub-flow starts from the engine's variables.
void pass_step_parameters(Execution& child, Variables& scope, const std::vector<Passed>& listed, bool inherits);

/// Makes the variables about the job's file name the calling transformation's file, as Kettle's do in a mapping.
void show_caller_as_job(Execution& child, const Variables& caller);

/// Runs a sub-flow on this thread, and stops it when the caller is stopped. Its failure has been logged and is in the
/// result. Throws after a stop, and if the limit of nesting was reached, which no caller may take for a mere failure.
const Result& run_sub_flow(Execution& child, Context& caller);

/// Throws if a sub-flow of the caller would nest too deep, or one of the run has.
void check_depth(Context& caller);

/// A value by its field's mask; empty for null.
std::string text_of(const Batch& rows, std::size_t row, std::size_t field, const Conventions& conventions);

}
