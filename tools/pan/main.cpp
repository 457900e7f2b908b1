#include "capture.h"
#include "cli/progress.h"
#include "cli/summary.h"
#include "cli/supervisor.h"
#include "samovar/sdk/strings.h"

namespace samovar::cli {
namespace {

constexpr Program pan{.name = "pan",
                      .subject = "Pan",
                      .flow_kind = "transformation",
                      .extension = ".ktr",
                      .load_failure = exit_code::errors};

void log_step_rates(const Log& log, const Trans& trans, std::int64_t seconds) {
  log.write(LogLevel::Basic, " ");
  for (const StepStatus& copy : trans.status()) {
    const std::int64_t lines = std::max(copy.counters.read, copy.counters.written);
    log.print(LogLevel::Basic, "Step {}.{} ended successfully, processed {} lines. ( {} lines/s)", copy.step, copy.copy,
              lines, seconds > 0 ? std::to_string(lines / seconds) : "-");
  }
}

void log_metrics(const Log& log, const Trans& trans) {
  for (const StepStatus& copy : trans.status()) {
    log.print(LogLevel::Minimal, "Step {}.{} ran for {} ms", copy.step, copy.copy, copy.elapsed.count() / 1'000'000);
  }
}

int failure_exit_code(const Log& log, const Variables& variables) {
  constexpr std::string_view name = "KETTLE_TRANS_PAN_JVM_EXIT_CODE";
  const std::string text = variables.get(name);
  if (const auto code = parse_integer(text)) return static_cast<int>(*code);
  if (!text.empty()) log.print(LogLevel::Error, "{} is {}, which is not a whole number", name, quote(text));
  return exit_code::errors;
}

int run_transformation(Session& session) {
  const CommandLine& command = session.command();
  const Log& log = session.log();
  std::optional<Capture> capture;  // outlives the run that feeds it
  Supervisor supervisor(session);
  Trans trans(session.engine(), supervisor.load<TransMeta>());
  session.set_parameters([&](const auto& name, const auto& value) { return trans.set_parameter(name, value); });
  session.answer_listparam(trans.meta().parameters());
  trans.set_arguments(command.arguments);
  trans.set_safe_mode(command.safe_mode);
  if (!command.capture_file.empty()) {
    capture.emplace(trans, session.files().write(session.resolve_argument(command.capture_file), {}));
  }

  const auto start = std::chrono::system_clock::now();
  const SignalWatch watch = supervisor.watch(trans);
  try {
    trans.start();
  } catch (const Error&) {  // the engine has logged it
    throw Exit(supervisor.exit_code(exit_code::not_initialised),
               "Unable to prepare and initialize this transformation");
  }
  if (log.shows(LogLevel::Minimal)) show_progress(trans, session.console());
  const bool success = trans.wait().success;
  if (capture) capture->finish();

  log.write(LogLevel::Minimal, "Finished!");
  const std::int64_t seconds = log_run_time(log, start);
  if (command.metrics) log_metrics(log, trans);
  if (!success) return supervisor.exit_code(failure_exit_code(log, trans.variables()));
  log_step_rates(log.about(trans.meta().name()), trans, seconds);
  return exit_code::success;
}

}
}

int main(int argc, char** argv) {
  using namespace samovar::cli;
  return run_program(pan, argc, argv, run_transformation);
}
