#include "trans/step_copy.h"

#include <pthread.h>

#include "samovar/sdk/activity.h"
#include "samovar/sdk/calendar.h"
#include "trans/run.h"
#include "value/no_fields.h"

namespace samovar {

struct StepAccess {
  static Layout& output_layout(Step& step) { return step.output_layout_; }
};

StepCopy::StepCopy(Run& run, const StepPlan& plan, std::size_t copy, bool explains_failure)
    : run_(run),
      plan_(plan),
      copy_(copy),
      explains_failure_(explains_failure),
      partition_id_(plan.partition_ids.empty() ? "" : plan.partition_ids[copy]),
      log_(run.trans.log().about(fmt::format("{}.{}", plan.name(), copy))),
      variables_(run.trans.variables()),
      port_(run.resources().wait_graph, fmt::format("{}.{}", plan.name(), copy)),
      files_(run.trans.paths(), run.trans.engine().registry(), &run.resources().journal, this),
      streams_({run.meta, plan, *this, port_, counters_, run.listeners[plan.index], run.safe_mode}) {
  if (explains_failure) files_.keep_outputs_after_failure();
  variables_.set("Internal.Step.Name", plan.name());
  variables_.set("Internal.Step.CopyNr", std::to_string(copy));
  variables_.set("Internal.Step.Unique.Number", std::to_string(copy));
  variables_.set("Internal.Step.Unique.Count", std::to_string(plan.copies));
  if (!plan.partition_ids.empty()) {
    variables_.set("Internal.Step.Partition.ID", partition_id_);
    variables_.set("Internal.Step.Partition.Number", fmt::format("{:03}", copy));
  }
}

StepCopy::~StepCopy() = default;

void StepCopy::open() {
  streams_.finish_wiring();
  step_ = plan_.type->create(plan_.settings.get(), *this);
  step_->open();
}

void StepCopy::start() {
  started_ = std::chrono::steady_clock::now();
  thread_ = std::thread(&StepCopy::execute, this);
}

void StepCopy::join() {
  if (thread_.joinable()) thread_.join();
  if (!is_finished_) finish();
}

void StepCopy::execute() {
  constexpr std::size_t longest_thread_name = 15;
  pthread_setname_np(pthread_self(), name().substr(0, longest_thread_name).c_str());
  try {
    try {
      bind_and_run();
      streams_.flush();
    } catch (const Interrupted&) {
      // Whether this is a failure is settled below.
    }
    if (run_.may_close(*this)) step_->close();
  } catch (...) {
    report(current_error(name()));
  }
  const Counters c = counters_.snapshot();
  const bool did_anything = (c.input | c.output | c.read | c.written | c.updated | c.rejected | c.errors) != 0;
  try {
    log_.print(did_anything ? LogLevel::Basic : LogLevel::Detailed,
               "Finished processing (I={}, O={}, R={}, W={}, U={}, E={})", c.input, c.output, c.read, c.written,
               c.updated, c.errors + c.rejected);
  } catch (...) {
    report(current_error(name()));
  }
  finish();
}

void StepCopy::report(const Error& error) {
  if (run_.fail(error, this)) ++counters_.errors;
}

void StepCopy::bind_and_run() {
  streams_.settle_layouts();
  check_stop();
  std::optional<RowMeta> fields;
  try {
    fields = step_->bind(streams_);
  } catch (const Error& error) {
    streams_.announce_bound(streams_.layout());
    // A step that was left on the canvas without its input does nothing in Kettle.
    const bool lacks_input = streams_.is_source() && dynamic_cast<const NoFieldsError*>(&error) != nullptr;
    if (!lacks_input && streams_.gets_a_row()) throw;
    log_.print(LogLevel::Detailed, "No row came, so this did not matter: {}", error.what());
    return;
  }
  Layout& layout = StepAccess::output_layout(*step_);
  if (fields) {
    for (std::size_t index = 0; index < fields->size(); ++index) {
      if ((*fields)[index].origin.empty()) (*fields)[index].origin = name();
    }
    layout = make_layout(std::move(*fields));
  }
  streams_.announce_bound(layout);
  step_->run(streams_);
}

void StepCopy::finish() {
  if (child_) Run::of(*child_).abandon();  // so that it lets go of this step's hops
  streams_.finish();
  step_.reset();
  ended_ = std::chrono::steady_clock::now();
  {
    const std::lock_guard lock(watchers_mutex_);
    is_finished_ = true;
    for (Waiter* watcher : watchers_) watcher->wake();
  }
  run_.copy_finished();
}

void StepCopy::wait_for_copy(StepCopy& other) {
  streams_.flush();
  {
    const std::lock_guard lock(other.watchers_mutex_);
    other.watchers_.push_back(&port_.waiter);
  }
  while (!other.is_finished_) port_.waiter.sleep_unless([&] { return other.is_finished(); }, {{&other.port_.waiter}});
  check_stop();
}

void StepCopy::wait_for_step(const std::string& step, std::size_t copy) { wait_for_copy(run_.find_copy(step, copy)); }

StepStatus StepCopy::own_status() const {
  const bool finished = is_finished_;
  const auto started = started_.load();
  const auto end = finished ? ended_.load() : std::chrono::steady_clock::now();
  const double progress = progress_;
  Waiter::Account waits = port_.waiter.account();
  StepStatus status{.step = name(),
                    .copy = copy_,
                    .counters = counters_.snapshot(),
                    .finished = finished,
                    .progress = progress < 0 ? std::nullopt : std::optional(progress),
                    .elapsed = started == decltype(started){} ? std::chrono::nanoseconds{} : end - started,
                    .starved = waits.starved,
                    .blocked = waits.blocked,
                    .awaited = std::move(waits.awaited),
                    .activity = activity_of(*this),
                    .looked_up = counters_.looked_up,
                    .passed_on = counters_.passed_on};
  for (const OutgoingHop& hop : streams_.hops()) {
    std::int64_t rows = 0;
    for (const RowSet* row_set : hop.row_sets) rows += row_set->rows_put();
    status.sent.emplace_back(hop.target, rows);
  }
  return status;
}

void StepCopy::sleep(std::chrono::nanoseconds time) {
  streams_.flush();
  port_.stop.sleep(time);
}

void StepCopy::count(Counter counter, std::int64_t rows) {
  switch (counter) {
    case Counter::Input: counters_.input += rows; break;
    case Counter::Output: counters_.output += rows; break;
    case Counter::Updated: counters_.updated += rows; break;
    case Counter::Deleted: counters_.deleted += rows; break;
  }
}

void StepCopy::add_result_file(ResultFile file) {
  if (file.origin.empty()) file.origin = name();
  if (file.origin_parent.empty()) file.origin_parent = meta().name();
  if (file.timestamp == 0) file.timestamp = current_millis();
  run_.add_result_file(std::move(file));
}

const Conventions& StepCopy::conventions() const { return run_.trans.conventions(); }
TaskPool& StepCopy::pool() { return run_.trans.engine().pool(); }
std::size_t StepCopy::batch_rows() const { return run_.trans.engine().options().batch_rows; }
MemoryBudget& StepCopy::memory() { return run_.trans.memory(); }
Execution& StepCopy::execution() const { return run_.trans; }
const TransMeta& StepCopy::meta() const { return run_.meta; }
std::vector<StepStatus> StepCopy::status() const { return run_.status(); }
void StepCopy::add_result_rows(const Batch& batch) { run_.add_result_rows(batch); }
void StepCopy::at_end(std::function<void(bool success)> action) { run_.at_end(std::move(action)); }
void StepCopy::stop_sources() { run_.stop_sources(); }
void StepCopy::stop_without_error() { run_.stop_without_error(*this); }

Trans& StepCopy::embed(const TransMeta& child) {
  if (child_) fail(ErrorKind::Failure, "a step can embed only one transformation");
  child_ = std::make_unique<Trans>(run_.trans, child);
  Run::of(*child_).embed_in(*this);
  streams_.lend_outputs();
  return *child_;
}

void StepCopy::wait_for_child() {
  try {
    for (const auto& copy : Run::of(*child_).copies()) wait_for_copy(*copy);
  } catch (const Interrupted&) {
    Run::of(*child_).follow_embedder();
  }
  child_->wait();
  check_stop();
}

void StepCopy::lend(Output& output, const std::string& step) { Run::of(*child_).find_copy(step, 0).adopt(output); }

}
