#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>

#include "cli/summary.h"
#include "cli/supervisor.h"
#include "export.h"
#include "samovar/job.h"

namespace samovar::cli {
namespace {

constexpr Program kitchen{.name = "kitchen",
                          .subject = "Kitchen",
                          .flow_kind = "job",
                          .extension = ".kjb",
                          .load_failure = exit_code::not_loaded};

/// The descriptor stays open until the process ends, however it does, and children do not inherit it.
void hold_lock(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor >= 0 && flock(descriptor, LOCK_EX | LOCK_NB) == 0) return;
  if (errno == EWOULDBLOCK) throw Exit(exit_code::locked, "Another run holds the lock " + path);
  fail_with_errno("cannot lock " + path);
}

int run_job(Session& session) {
  const CommandLine& command = session.command();
  const Log& log = session.log();
  Supervisor supervisor(session);
  Job job(session.engine(), supervisor.load<JobMeta>());
  session.set_parameters([&](const auto& name, const auto& value) { return job.set_parameter(name, value); });
  session.answer_listparam(job.flow().parameters);
  if (!command.export_zip.empty()) return export_job(session, job);
  job.set_arguments(command.arguments);
  if (!command.lock_file.empty()) hold_lock(session.resolve_argument(command.lock_file));
  if (!command.checkpoint_file.empty()) job.set_checkpoint(session.resolve_argument(command.checkpoint_file));

  const auto start = std::chrono::system_clock::now();
  const SignalWatch watch = supervisor.watch(job);
  try {
    job.run();
  } catch (const Error&) {  // the engine has logged it
    throw Exit(exit_code::errors, "Unable to start this job");
  }
  const Result& result = job.wait();
  log.write(LogLevel::Minimal, "Finished!");
  if (result.counters.errors != 0) log.write(LogLevel::Error, "Finished with errors");
  log_run_time(log, start);
  return result.success ? exit_code::success : supervisor.exit_code(exit_code::errors);
}

}
}

int main(int argc, char** argv) {
  using namespace samovar::cli;
  return run_program(kitchen, argc, argv, run_job);
}
