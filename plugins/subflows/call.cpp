#include "call.h"

#include <atomic>

#include "samovar/sdk/strings.h"

namespace samovar::subflows {
namespace {

/// Were each level to go on with its next row or hop, endless recursion would take for ever to unwind.
std::shared_ptr<std::atomic<bool>> too_deep(Context& caller) {
  return caller.execution().root().shared<std::atomic<bool>>("sub-flows nest too deep", false);
}

[[noreturn]] void refuse_depth() {
  fail(ErrorKind::Invalid, "sub-flows nest deeper than the limit of {}; does one call itself?", Execution::max_depth);
}

}

void StepParameter::declare(Options& options) {
  options.add("variable", name, "The parameter or variable to set.");
  options.add("field", field, "In an executor, the field that holds the value.");
  options.add("input", value, "A fixed value.");
}

void pass_parameters(Execution& child, Variables& scope, const std::vector<Passed>& listed, bool inherits) {
  for (const Passed& one : listed) {
    const std::string value = scope.expand(one.value.raw);
    if (!strip(value).empty() || !scope.find(one.name)) scope.set(one.name, value);
  }
  if (inherits) {
    child.variables() = scope;
    for (const Parameter& declared : child.flow().parameters)
      child.set_parameter(declared.name, scope.get(declared.name));
  }
  for (const Passed& one : listed) {
    const std::string value = scope.get(one.name);
    if (!one.name.empty() && !child.set_parameter(one.name, value)) child.variables().set(one.name, value);
  }
}

void pass_step_parameters(Execution& child, Variables& scope, const std::vector<Passed>& listed, bool inherits) {
  child.variables() = child.engine().variables();
  pass_parameters(child, scope, listed, inherits);
}

void show_caller_as_job(Execution& child, const Variables& caller) {
  for (const std::string part : {"Filename.Directory", "Filename.Name"})
    child.variables().set("Internal.Job." + part, caller.get("Internal.Transformation." + part));
}

const Result& run_sub_flow(Execution& child, Context& caller) {
  const auto link = caller.on_stop([&child] { child.stop(); });
  try {
    child.run();
  } catch (const Error&) {
    // It could not begin, which its result tells too.
  }
  caller.check_stop();
  if (*too_deep(caller)) refuse_depth();
  return child.wait();
}

void check_depth(Context& caller) {
  int depth = 0;
  for (const Execution* run = &caller.execution(); run != nullptr; run = run->parent()) ++depth;
  if (depth <= Execution::max_depth && !*too_deep(caller)) return;
  *too_deep(caller) = true;
  refuse_depth();
}

std::string text_of(const Batch& rows, std::size_t row, std::size_t field, const Conventions& conventions) {
  const Column text = Formatter(rows.fields()[field], conventions).format(rows.column(field).slice(row, 1));
  return std::string(text.cells<Text>()[0].view());
}

}
