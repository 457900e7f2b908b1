#include "cli/supervisor.h"

#include <algorithm>
#include <cstring>

#include "samovar/sdk/calendar.h"
#include "samovar/sdk/strings.h"

namespace samovar::cli {
namespace {

std::chrono::milliseconds stall_time(const Variables& variables) {
  const std::int64_t seconds = parse_integer(variables.get("SAMOVAR_STALL_SECONDS")).value_or(60);
  return std::chrono::seconds(std::clamp<std::int64_t>(seconds, 1, 100'000'000));
}

}

Supervisor::Supervisor(Session& session) : session_(session), stall_time_(stall_time(session.engine().variables())) {
  const std::vector<std::string>& files = session.command().report_files;
  for (const std::string& file : files) {
    if (file.ends_with(".html") || file.ends_with(".json")) continue;
    throw Exit(exit_code::bad_command_line, "the option --report needs a name that ends in .html or .json");
  }
  if (!files.empty()) recorder_.emplace();
}

SignalWatch Supervisor::watch(Execution& run) {
  set_observer(run, *this);
  if (const std::size_t seconds = session_.command().timeout_seconds; seconds > 0)
    deadline_ = Clock::now() + std::chrono::seconds(seconds);
  const Log& log = session_.log();
  return SignalWatch(
      {.stop =
           [&](int signal) {
             run.stop();  // first, since writing the log may block
             log.print(LogLevel::Error, "Stopping on SIG{}; a second signal ends the process at once",
                       sigabbrev_np(signal));
           },
       // Whoever asks gets an answer at every level.
       .tell =
           [this] {
             session_.console().write({LogLevel::Minimal, session_.program().subject, "Status:" + view_.describe()});
           },
       .tick = [this, &run] { return tick(run); }});
}

Supervisor::Clock::time_point Supervisor::tick(Execution& run) {
  const Clock::time_point now = Clock::now();
  if (now >= deadline_) {
    deadline_ = Clock::time_point::max();
    has_timed_out_ = true;
    const std::string state = view_.describe();
    run.stop();
    session_.log().print(LogLevel::Error, "Stopping after the time-out of {} s:{}", session_.command().timeout_seconds,
                         state);
  } else if (const std::int64_t movement = view_.movement(); std::exchange(movement_, movement) != movement) {
    last_movement_ = now;
    next_complaint_ = now + stall_time_;
  } else if (now >= next_complaint_) {
    const Clock::duration quiet = now - last_movement_;
    next_complaint_ = now + 4 * quiet;
    session_.log().warning(
        fmt::format("no row has moved for {} s:{}", quiet / std::chrono::seconds(1), view_.describe()));
  }
  return std::min(deadline_, now + stall_time_ / 12);
}

int Supervisor::exit_code(int otherwise) const {
  return signal_exit_code(has_timed_out_ ? exit_code::timed_out : otherwise);
}

void Supervisor::flow_begins(Execution& flow) {
  view_.flow_begins(flow);
  if (recorder_) recorder_->flow_begins(flow);
}

void Supervisor::flow_ends(Execution& flow, const Result& result) {
  view_.flow_ends(flow, result);
  if (recorder_) recorder_->flow_ends(flow, result);
  if (flow.parent() != nullptr) return;
  for (const std::string& file : session_.command().report_files) write_report(file);
}

void Supervisor::entry_begins(const Context& entry) {
  view_.entry_begins(entry);
  if (recorder_) recorder_->entry_begins(entry);
}

void Supervisor::entry_ends(const Context& entry, const Result& result) {
  view_.entry_ends(entry, result);
  if (recorder_) recorder_->entry_ends(entry, result);
}

void Supervisor::report_load_failure(const std::string& why) {
  if (!recorder_ || why.empty()) return;
  const CommandLine& command = session_.command();
  Report& report = recorder_->report();
  report.name = command.file.empty() ? command.flow_name : command.file;
  report.start_millis = current_millis();
  report.error = why;
  for (const std::string& file : command.report_files) write_report(file);
}

/// The run's outputs are final by now. Failing it for its report would have cron run it again, and load them twice.
void Supervisor::write_report(const std::string& file) {
  try {
    const auto sink = session_.files().write(session_.resolve_argument(file), {.create_folders = true});
    sink->write(file.ends_with(".html") ? to_html(recorder_->report()) : to_json(recorder_->report()));
    sink->finish();
  } catch (const Error& error) {
    session_.log().print(LogLevel::Error, "The report is lost: {}", error.what());
  }
}

}
