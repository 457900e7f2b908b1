#include "job/entry_runner.h"

#include <algorithm>

#include "base/activity_board.h"
#include "job/file_options.h"
#include "job/progress.h"
#include "samovar/observer.h"
#include "samovar/registry.h"
#include "samovar/sdk/calendar.h"
#include "samovar/sdk/files.h"
#include "samovar/sdk/log_text.h"
#include "samovar/sdk/resumable_rows.h"

namespace samovar {
namespace {

class RunningEntry final : public EntryContext, public ActivityBoard {
 public:
  RunningEntry(Job& job, const EntryMeta& entry, StopSignal& stop, Trail* trail, std::shared_ptr<LogSink> sink)
      : job_(job),
        entry_(entry),
        stop_(stop),
        trail_(trail),
        log_(std::move(sink), job.log().level(), entry.name),
        files_(job.paths(), job.engine().registry(), nullptr, this) {}

  Trail* trail() const { return trail_; }
  bool stops_job() const { return stops_job_; }

  const std::string& name() const override { return entry_.name; }
  const Log& log() const override { return log_; }
  const Variables& variables() const override { return job_.variables(); }
  Execution& execution() const override { return job_; }
  const Conventions& conventions() const override { return job_.conventions(); }
  Files& files() override { return files_; }
  TaskPool& pool() override { return job_.engine().pool(); }
  void check_stop() const override { stop_.check(); }
  void sleep(std::chrono::nanoseconds time) override { stop_.sleep(time); }
  std::shared_ptr<void> on_stop(std::function<void()> cancel) override { return stop_.on_stop(std::move(cancel)); }
  void stop_job() override { stops_job_ = true; }

  void add_result_file(Result& result, ResultFile file) const override {
    file.origin = name();
    file.origin_parent = job_.flow().name;
    file.timestamp = current_millis();
    const auto same = std::find_if(result.files.begin(), result.files.end(),
                                   [&](const ResultFile& other) { return other.path == file.path; });
    (same != result.files.end() ? *same : result.files.emplace_back()) = std::move(file);
  }

 private:
  Job& job_;
  const EntryMeta& entry_;
  StopSignal& stop_;
  Trail* trail_;
  Log log_;
  Files files_;
  bool stops_job_ = false;
};

}

Entry::~Entry() = default;

Trail* trail_of(EntryContext& context) { return dynamic_cast<RunningEntry&>(context).trail(); }

bool begin_row(EntryContext& context, std::size_t row, const Result& so_far) {
  Trail* trail = trail_of(context);
  return trail == nullptr || trail->begin_row(row, so_far);
}

LoadedEntry load_entry(const EntryMeta& entry, Registry& registry) {
  const EntryType* type = registry.find_entry(entry.type);
  if (type == nullptr) fail(ErrorKind::Unsupported, "the job entry type {} is not supported", quote(entry.type));
  refuse_unsupported_addresses(entry.xml);
  Options options(entry.xml);
  return {type, type->declare(options)};
}

EntryRunner::EntryRunner(Job& job, StopSignal& stop) : job_(job), stop_(stop), loaded_(job.meta().entries().size()) {
  std::optional<Error> first_failure;
  for (std::size_t index = 0; index < loaded_.size(); ++index) {
    const EntryMeta& entry = meta(index);
    if (!entry.runs) continue;
    try {
      loaded_[index] = load_entry(entry, job.engine().registry());
    } catch (...) {
      const Error error = current_error(entry.name);
      if (first_failure) job.log().write(LogLevel::Error, error.what());
      if (!first_failure) first_failure = error;
    }
  }
  if (first_failure) throw Error(*first_failure);
}

EntryRunner::Outcome EntryRunner::run(std::size_t entry, Result& result, Trail* trail) const {
  const auto recorder = std::make_shared<LogRecorder>(job_.log().sink(), std::move(result.log_text));
  RunningEntry context(job_, meta(entry), stop_, trail, recorder);
  RunObserver* observer = observer_of(job_);
  try {
    if (observer != nullptr) observer->entry_begins(context);
    loaded_[entry].type->create(loaded_[entry].settings.get(), context)->run(result);
  } catch (...) {
    result.error = current_error(context.name());
    if (result.error->kind() != ErrorKind::Stopped) context.log().write(LogLevel::Error, result.error->cause());
    result.success = false;
    ++result.counters.errors;
  }
  if (observer != nullptr) observer->entry_ends(context, result);
  result.log_text = recorder->text();
  if (run_log_) run_log_->entry_finished(entry, result);
  if (!context.stops_job()) return result.success || !is_stopped() ? Outcome::Done : Outcome::CutShort;
  stop_.raise();
  stop_.notify();
  return Outcome::EndsJob;
}

}
