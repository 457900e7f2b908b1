#include "samovar/job.h"

#include <thread>
#include <utility>

#include "job/walk.h"
#include "samovar/observer.h"

namespace samovar {

struct Job::State {
  explicit State(JobMeta job) : meta(std::move(job)) {}

  void record(const Error& error) {
    result.success = false;
    result.stopped = error.kind() == ErrorKind::Stopped;
    result.error = error;
    result.counters.errors = std::max<std::int64_t>(result.counters.errors, 1);
  }

  JobMeta meta;
  std::string checkpoint_path;
  Trail* caller = nullptr;
  StopSignal stop;
  std::atomic<bool> is_stopped_by_host{false};
  bool has_begun = false;
  std::optional<EntryRunner> runner;
  std::optional<Progress> progress;
  std::optional<Position> resumed;
  std::thread thread;
  Result result;
};

Job::Job(Engine& engine, const JobMeta& meta)
    : Execution(engine, nullptr, meta.flow()), state_(std::make_unique<State>(meta)) {}

Job::Job(Execution& parent, const JobMeta& meta)
    : Execution(parent.engine(), &parent, meta.flow()), state_(std::make_unique<State>(meta)) {}

Job::Job(EntryContext& caller, const JobMeta& meta) : Job(caller.execution(), meta) {
  state_->caller = trail_of(caller);
}

Job::~Job() {
  if (!state_->thread.joinable()) return;
  stop();
  state_->thread.join();
}

const JobMeta& Job::meta() const { return state_->meta; }
void Job::set_checkpoint(std::string path) { state_->checkpoint_path = std::move(path); }

void Job::prepare() {
  if (std::exchange(state_->has_begun, true))
    fail(ErrorKind::Invalid, "a Job runs once; make another from its JobMeta");
  try {
    begin();
    if (RunObserver* observer = observer_of(*this)) observer->flow_begins(*this);
    if (!meta().start()) fail(ErrorKind::Invalid, "the job has no entry named START");
    const EntryRunner& runner = state_->runner.emplace(*this, state_->stop);
    if (state_->caller != nullptr) state_->progress.emplace(runner, *state_->caller);
    if (!state_->checkpoint_path.empty()) state_->progress.emplace(runner, state_->checkpoint_path);
    if (state_->progress) state_->resumed = state_->progress->resume();
    state_->runner->begin_log();
  } catch (const Error& error) {
    log().write(LogLevel::Error, error.what());
    state_->record(error);
    finish();
    throw;
  }
}

void Job::walk() {
  State& state = *state_;
  const LogLevel level = parent() != nullptr ? LogLevel::Detailed : LogLevel::Minimal;
  try {
    log().write(level, "Start of job execution");
    const std::size_t start = meta().start().value();
    do {
      Position from =
          std::exchange(state.resumed, std::nullopt).value_or(Position{.entry = start, .result = previous_result()});
      Trail* trail = state.progress ? &state.progress->start_trail(from) : nullptr;
      state.result = walk_job(*state.runner, std::move(from), trail);
      if (state.is_stopped_by_host) state.record(Error(ErrorKind::Stopped, "the run was stopped"));
      if (state.progress) state.progress->finish(state.result);
    } while (meta().entries()[start].xml.flag("repeat") && !state.stop.is_raised());
    log().write(level, "Job execution finished");
  } catch (...) {
    state.record(current_error(""));
    log_failure(log(), state.result.error->what());
  }
  state.runner->finish_log(state.result);
  finish();
}

void Job::finish() {
  try {
    if (RunObserver* observer = observer_of(*this)) observer->flow_ends(*this, state_->result);
  } catch (...) {
    state_->record(current_error(""));
  }
  end();
}

void Job::start() {
  prepare();
  state_->thread = std::thread(&Job::walk, this);
}

const Result& Job::wait() {
  if (state_->thread.joinable()) state_->thread.join();
  if (!state_->has_begun) state_->record(Error(ErrorKind::Stopped, "the run was never started"));
  return state_->result;
}

const Result& Job::run() {
  prepare();
  walk();
  return state_->result;
}

void Job::stop() {
  state_->is_stopped_by_host = true;
  state_->stop.raise();
  state_->stop.notify();
}

}
