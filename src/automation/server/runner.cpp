#include "automation/server/runner.h"

#include <algorithm>
#include <csignal>
#include <filesystem>

#include "automation/control_file.h"
#include "automation/definitions/definitions.h"
#include "automation/server/inbox.h"

namespace samovar::automation {
namespace {

using Lane = Request::Lane;

/// Between SIGTERM and SIGKILL.
constexpr std::int64_t grace_millis = 5000;
constexpr std::int64_t local_recheck_millis = 2000;

}

struct Runner::Run {
  /// Whether there is nothing to wait for.
  bool is_due() const { return !child || child->exit_code(); }

  std::string job;
  Request request;
  std::string log_folder;
  std::int64_t deadline = never;
  std::vector<std::string> scripts{};
  /// How many of them have been recorded as started. The last of those is `call`.
  std::size_t begun = 0;
  ScriptCall call{};
  std::int64_t script_start = 0;
  std::unique_ptr<Child> child{};
  std::string failure{};
};

Runner::Runner(Repository& repository, Mover& mover, Guardian& guardian)
    : repository_(repository), settings_(repository.settings()), mover_(mover), guardian_(guardian) {
  Repository::Change change(repository);
  for (auto& [id, job] : repository.catalog().jobs) {
    const Request* running = job.first(Lane::Running);
    if (running != nullptr && running->run_server == settings_.server) {
      end_run(repository, job, {"its server stopped, or lost the repository, while it ran"});
    }
    tidy(job);
  }
  mover_.commit(change);
}

Runner::~Runner() = default;

bool Runner::has_free_slot() const {
  return std::count_if(runs_.begin(), runs_.end(), [](const auto& run) { return !run.second->scripts.empty(); }) <
         settings_.job_count;
}

std::vector<int> Runner::descriptors() const {
  std::vector<int> descriptors;
  for (const auto& [id, run] : runs_) {
    if (run->child) descriptors.push_back(run->child->descriptor());
  }
  return descriptors;
}

std::int64_t Runner::deadline() const {
  std::int64_t earliest = never;
  for (const auto& [id, run] : runs_) earliest = std::min(earliest, run->child ? run->deadline : 0);
  return earliest;
}

/// A rerun takes back the files of the last run for its date, from wherever they are by now.
Request Runner::with_files(const Job& job, Request request) {
  if (request.control_file.empty() && (request.kind == Request::Kind::Replay || request.batch != 0)) {
    Request last = last_delivery(repository_, job, request.date);
    request.control_file = std::move(last.control_file);
    request.control = std::move(last.control);
    request.files = std::move(last.files);
  }
  if (request.control_file.empty()) request.control_file = queue_name(job.system, job.file_head(), request.date);
  return request;
}

Verdict Runner::check(const Job& job, const Request& request) {
  const auto obstacle = [&](Severity severity, const std::string& reason) {
    return Obstacle{Obstacle::Kind::Wait, reason, severity, settings_.clock() + local_recheck_millis};
  };
  std::error_code ignored;
  if (!job.is_virtual() && !std::filesystem::is_directory(bin_folder(settings_, job), ignored)) {
    return obstacle(Severity::Medium, "there is no folder " + bin_folder(settings_, job));
  }
  for (const DataFile& file : parse_control(with_files(job, request).control).files) {
    if (mover_.is_taken(child_path(settings_.process, file.name))) {
      return obstacle(Severity::Low, "the process folder holds another " + quote(file.name));
    }
  }
  return {};
}

void Runner::start(Job& job, const Request& queued) {
  const Moment now = repository_.now();
  Request request = with_files(job, queued);
  auto run = std::make_unique<Run>(Run{job.id, {}, dated_folder(settings_.log, &job, now.day)});
  if (job.timeout_millis > 0) run->deadline = now.instant + job.timeout_millis;

  const Control control = parse_control(request.control);
  for (std::size_t i = 0; i < control.files.size(); ++i) {
    std::string& path = request.files.at(i);
    if (!status_of(path)) run->failure = "its data file " + path + " is gone";
    path = mover_.move(path, settings_.process, control.files[i].name);
  }
  request.control_path = child_path(settings_.process, request.control_file);
  mover_.move(queued.control_path, settings_.process, request.control_file);
  if (!status_of(queued.control_path)) mover_.write(request.control_path, control.text(settings_.converts_control));
  try {
    if (!job.is_virtual()) run->scripts = list_scripts(settings_, job);
  } catch (const std::runtime_error& error) {
    run->failure = error.what();
  }
  run->request = begin_run(repository_, job, std::move(request), queued.key());
  if (run->failure.empty() && !run->scripts.empty()) begin_script(*run, job);
  runs_[job.id] = std::move(run);
}

void Runner::begin_script(Run& run, Job& job) {
  job.running_script = run.scripts[run.begun++];
  run.call = call_for(settings_, job, run.request, job.running_script, run.log_folder);
  run.script_start = settings_.clock();
  run.child.reset();
  repository_.save(job);
  repository_.database().execute(
      "INSERT INTO ETL_Job_Log (ETL_System, ETL_Job, JobSessionID, ScriptFile, TXDate, StartTime, LogFile, ReportFile)"
      " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
      {job.system, job.name, run.request.session, job.running_script, iso_date(run.request.date),
       repository_.now().text(), run.call.launch.log_file, run.call.report_file});
}

void Runner::launch() {
  for (const auto& [id, run] : runs_) {
    if (run->child || run->begun == 0 || !run->failure.empty()) continue;
    try {
      for (const std::string& path : run->request.files) {
        if (run->begun == 1 && !status_of(path)) fail(ErrorKind::Io, "its data file could not be moved to {}", path);
      }
      log(*run, run->scripts[run->begun - 1] + " starts");
      run->child = std::make_unique<Child>(run->call.launch, guardian_);
    } catch (const Error& error) {
      run->failure = error.what();
    }
  }
}

void Runner::work() {
  const std::int64_t now = settings_.clock();
  std::vector<std::string> due;
  for (const auto& [id, run] : runs_) {
    if (run->is_due()) {
      due.push_back(id);
    } else if (now >= run->deadline) {
      const bool is_first_warning = run->failure.empty();
      run->child->signal(is_first_warning ? SIGTERM : SIGKILL);
      run->failure = "it timed out in " + run->scripts[run->begun - 1];
      run->deadline = now + grace_millis;
    }
  }
  if (due.empty()) return;
  Repository::Change change(repository_);
  for (const std::string& id : due) {
    if (advance(*runs_.at(id))) runs_.erase(id);
  }
  mover_.commit(change);
  launch();
}

bool Runner::advance(Run& run) {
  Job& job = repository_.catalog().at(run.job);
  const Request* running = job.first(Lane::Running);
  if (running == nullptr || running->id != run.request.id) {
    fail(ErrorKind::Failure, "Another server has declared {} failed", job.id);
  }
  if (run.child) end_script(run, job, *run.child->exit_code());
  const bool is_over = !run.failure.empty() || run.begun == run.scripts.size();
  if (is_over) finish(run, job);
  if (!is_over) begin_script(run, job);
  return is_over;
}

void Runner::end_script(Run& run, const Job& job, int exit_code) {
  const std::string& script = run.scripts[run.begun - 1];
  const Moment now = repository_.now();
  repository_.update(
      job, "UPDATE ETL_Job_Log SET EndTime = ?, ReturnCode = ?, Seconds = ? WHERE JobSessionID = ? AND ScriptFile = ?",
      {now.text(), exit_code, (now.instant - run.script_start) / millis_per_second, run.request.session, script});
  if (exit_code != 0 && script != merge_script && run.failure.empty()) {
    run.failure = fmt::format("{} ended with code {}", script, exit_code);
  }
  Record counts;
  for (const auto& [column, count] : read_record_counts(script, run.call)) counts[column] = std::to_string(count);
  if (counts.empty()) return;
  counts.insert({{"ETL_System", job.system},
                 {"ETL_Job", job.name},
                 {"JobSessionID", std::to_string(run.request.session)},
                 {"ScriptFile", script},
                 {"RecordTime", now.text()}});
  insert_record(repository_.database(), "ETL_Record_Log", counts);
}

void Runner::finish(Run& run, Job& job) {
  const Outcome outcome{run.failure, run.call.launch.log_file};
  try {
    log(run, run.failure.empty() ? "Done" : "Failed: " + run.failure);
  } catch (const Error& error) {
    repository_.event(Severity::Medium, &job, error.what());
  }
  if (!run.failure.empty() && has_attempts_left(job, run.request)) {
    return retry_run(repository_, job, outcome, move_files(run.request, settings_.queue));
  }
  end_run(repository_, job, outcome);
  run.request.state = Request::State::Abandoned;
  archive(job, run.request, run.failure.empty() ? settings_.complete : settings_.error);
}

Request Runner::move_files(Request request, const std::string& folder) {
  for (std::string& path : request.files) path = mover_.move(path, folder);
  request.control_path = mover_.move(request.control_path, folder);
  return request;
}

void Runner::archive(Job& job, const Request& request, const std::string& area) {
  file_away(repository_, job, move_files(request, dated_folder(area, &job, repository_.now().day)));
}

void Runner::tidy(Job& job) {
  std::vector<Request> own;
  for (auto at = job.requests.lower_bound({Lane::Abandoned, no_day, 0}); at != job.requests.end(); ++at) {
    if (at->second.run_server == settings_.server) own.push_back(at->second);
  }
  for (const Request& request : own) archive(job, request, settings_.error);
}

void Runner::log(const Run& run, const std::string& text) {
  const std::string& name = run.request.control_file;
  write_file(fmt::format("{}/{}.{}.log", run.log_folder, name.substr(0, name.rfind('.')), run.request.session),
             fmt::format("[{}] {}\n", repository_.now().text(), text), true);
}

}
