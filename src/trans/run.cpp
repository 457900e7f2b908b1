#include "trans/run.h"

#include <algorithm>
#include <array>

#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

using Clock = std::chrono::steady_clock;

/// How long the steps behind error hops may go on after a failure, to write out what explains it.
constexpr std::chrono::seconds drain_time{5};
constexpr std::size_t max_threads = 10'000;
constexpr std::size_t max_row_sets = 200'000;

/// As in Kettle only the schema counts, not the method or the key field (partition-same-schema-other-field).
bool is_partitioned_alike(const Partitioning& a, const Partitioning& b) {
  return equals_ignoring_case(a.schema, b.schema);
}

/// As in Kettle, the result's line counters are those of the steps that the log table's fields name.
Counters result_counters(const TransMeta& meta, const std::vector<StepStatus>& steps) {
  struct Line {
    std::string_view id, old_tag;
    std::int64_t Counters::*counter;
  };
  static constexpr std::array<Line, 6> lines{{{"LINES_READ", "read", &Counters::read},
                                              {"LINES_WRITTEN", "write", &Counters::written},
                                              {"LINES_INPUT", "input", &Counters::input},
                                              {"LINES_OUTPUT", "output", &Counters::output},
                                              {"LINES_UPDATED", "update", &Counters::updated},
                                              {"LINES_REJECTED", "rejected", &Counters::rejected}}};
  const XmlNode log = meta.document().root().child("info/log");
  const std::vector<XmlNode> fields = log.children("trans-log-table/field");
  Counters total;
  for (const Line& line : lines) {
    std::string_view subject = log.text(line.old_tag);
    for (const XmlNode& field : fields) {
      if (field.text("id") == line.id) subject = field.text("subject");
    }
    for (const StepStatus& step : steps) total.*line.counter += step.step == subject ? step.counters.*line.counter : 0;
  }
  for (const StepStatus& step : steps) total.errors += step.counters.errors;
  return total;
}

}

Run::Run(Trans& owner, TransMeta trans_meta)
    : trans(owner), meta(std::move(trans_meta)), listeners(meta.steps().size()) {}

void Run::embed_in(StepCopy& embedder) {
  resources_ = embedder.run().resources_;
  safe_mode = embedder.run().safe_mode;
  embedder_ = &embedder;
  stop_link_ = embedder.on_stop([this] { follow_embedder(); });
}

void Run::follow_embedder() {
  if (embedder_->run().has_failed()) {
    if (!has_failed()) stop();
  } else if (embedder_->streams().is_source()) {
    stop_sources();
  } else {
    stop_where([](StepCopy& /*copy*/) { return true; });
  }
}

bool Run::has_failed() const {
  const std::lock_guard lock(mutex_);
  return !result_.success;
}

void Run::abandon() {
  if (phase_ == Phase::New || phase_ == Phase::Ended) return;
  if (phase_ == Phase::Prepared || !wait_until(Clock::now())) stop();
  wait();
}

void Run::prepare() {
  if (phase_ == Phase::New) {
    phase_ = Phase::Prepared;
    StepCopy* opening = nullptr;
    try {
      plan();
      if (plans_.size() == static_cast<std::size_t>(std::count_if(meta.steps().begin(), meta.steps().end(),
                                                                  [](const StepMeta& step) { return step.runs; }))) {
        wire();
      }
      for (const auto& copy : copies_) {
        opening = copy.get();
        copy->check_stop();
        copy->open();
      }
    } catch (...) {
      fail(current_error(opening != nullptr ? opening->name() : ""), opening);
    }
  }
  std::unique_lock lock(mutex_);
  if (phase_ == Phase::Started || !result_.error) return;
  lock.unlock();
  throw Error(*wait().error);
}

void Run::plan() {
  trans.begin();
  observer_ = observer_of(trans);
  if (observer_ != nullptr) observer_->flow_begins(trans);
  run_log_ = begin_run_log(trans);
  // Every step is tried, so that one run names all that stands in the way.
  for (std::size_t index = 0; index < meta.steps().size(); ++index) {
    try {
      if (meta.steps()[index].runs)
        plans_.emplace(index, plan_step(meta, index, trans.engine().registry(), trans.variables()));
    } catch (...) {
      fail(current_error(meta.steps()[index].name), nullptr);
    }
  }
}

void Run::wire() {
  const std::vector<bool> explains_failure =
      fed_only_through(meta, [&](const Hop& hop) { return plans_.at(hop.from).error_target == hop.to; });
  std::vector<std::unique_ptr<StepCopy>> copies;
  std::vector<std::size_t> first_copy(meta.steps().size());
  for (const auto& [index, step] : plans_) {
    first_copy[index] = copies.size();
    if (copies.size() + step.copies > max_threads)
      samovar::fail(ErrorKind::Invalid, "it has more than the limit of {} step copies", max_threads);
    for (std::size_t copy = 0; copy < step.copies; ++copy) {
      copies.push_back(std::make_unique<StepCopy>(*this, step, copy, explains_failure[index]));
    }
  }

  const std::int64_t stated_size = parse_integer(strip(meta.document().root().text("info/size_rowset"))).value_or(0);
  const std::size_t row_set_size = stated_size > 0 ? static_cast<std::size_t>(stated_size) : 10'000;
  for (const Hop& hop : meta.hops()) {
    const StepPlan& from = plans_.at(hop.from);
    const StepPlan& to = plans_.at(hop.to);
    const bool in_lanes =
        from.copies == to.copies && is_partitioned_alike(from.meta->partitioning, to.meta->partitioning);
    if (row_sets_.size() + from.copies * (in_lanes ? 1 : to.copies) > max_row_sets) {
      samovar::fail(ErrorKind::Invalid, "its step copies need more than the limit of {} row sets", max_row_sets);
    }
    for (std::size_t lane = 0; lane < from.copies; ++lane) {
      StepCopy& sender = *copies[first_copy[hop.from] + lane];
      OutgoingHop outgoing{hop.to, {}, in_lanes || to.partition_ids.empty() ? nullptr : &to.meta->partitioning};
      for (std::size_t copy = in_lanes ? lane : 0; copy < (in_lanes ? lane + 1 : to.copies); ++copy) {
        StepCopy& receiver = *copies[first_copy[hop.to] + copy];
        RowSet& row_set = row_sets_.emplace_back(sender.port().waiter, receiver.port().waiter, row_set_size,
                                                 trans.memory(), trans.log());
        outgoing.row_sets.push_back(&row_set);
        receiver.streams().add_input(hop.from, row_set);
      }
      sender.streams().add_hop(std::move(outgoing));
    }
  }

  const std::lock_guard lock(mutex_);
  if (result_.error) return;  // stopped meanwhile
  copies_ = std::move(copies);
  running_ = copies_.size();
}

void Run::start() {
  prepare();
  if (phase_ != Phase::Prepared) return;
  trans.log().print(LogLevel::Basic, "Dispatching started for transformation [{}]", meta.name());
  phase_ = Phase::Started;
  for (const auto& copy : copies_) {
    try {
      copy->start();
    } catch (...) {
      fail(current_error(copy->name()), copy.get());
      copy->join();
    }
  }
}

bool Run::wait_until(Clock::time_point deadline) {
  std::unique_lock lock(mutex_);
  while (running_ > 0) {
    const Clock::time_point now = Clock::now();
    if (drain_deadline_ && now >= *drain_deadline_) {
      drain_deadline_.reset();
      lock.unlock();
      stop_where([](StepCopy& /*copy*/) { return true; });
      lock.lock();
    } else if (now >= deadline) {
      return false;
    } else {
      changed_.wait_until(lock, std::min(deadline, drain_deadline_.value_or(deadline)));
    }
  }
  return true;
}

const Result& Run::wait() {
  if (phase_ == Phase::Ended) return result_;
  if (phase_ == Phase::Started) {
    wait_until(Clock::time_point::max());
  } else {
    fail(Error(ErrorKind::Stopped, "the run was never started"), nullptr);
  }
  for (const auto& copy : copies_) copy->join();
  phase_ = Phase::Ended;
  settle();
  return result_;
}

void Run::settle() {
  const auto attempt = [this](const std::function<void(bool)>& action) {
    try {
      std::unique_lock lock(mutex_);
      const bool success = result_.success;
      lock.unlock();
      action(success);
    } catch (...) {
      fail(current_error(""), nullptr);
    }
  };
  for (const auto& action : std::exchange(end_actions_, {})) attempt(action);
  {
    // From here on, a stop comes too late to change the outcome.
    const std::lock_guard lock(mutex_);
    is_settled_ = true;
  }
  if (embedder_ == nullptr)
    attempt([this](bool success) { success ? resources_->journal.commit() : resources_->journal.roll_back(); });
  result_.counters = result_counters(meta, status());
  if (!result_.success) result_.counters.errors = std::max<std::int64_t>(result_.counters.errors, 1);
  if (run_log_) attempt([this](bool /*success*/) { std::exchange(run_log_, nullptr)->finish(result_, status()); });
  if (observer_ != nullptr) attempt([this](bool /*success*/) { observer_->flow_ends(trans, result_); });
  trans.end();
}

bool Run::fail(const Error& error, StepCopy* copy) {
  const bool is_stop = error.kind() == ErrorKind::Stopped;
  {
    const std::lock_guard lock(mutex_);
    const bool is_echo = result_.error && (is_stop || (copy != nullptr && copy->port().stop.is_raised()));
    if (is_echo || (is_stop && is_settled_)) return false;
    if (!result_.error) {
      result_.error = error;
      result_.success = false;
      result_.stopped = is_stop;
      drain_deadline_ = Clock::now() + drain_time;
      changed_.notify_all();
    }
  }
  // Before any step here can end: the parent's steps must not take that for the end of their input.
  if (embedder_ != nullptr && !is_stop) embedder_->report(Error(error.kind(), error.what(), embedder_->name()));
  {
    const std::lock_guard lock(mutex_);
    for (const auto& other : copies_) {
      if (is_stop || !other->explains_failure()) other->port().stop.raise();
    }
  }
  const Log& log = copy != nullptr ? copy->log() : trans.log();
  if (embedder_ == nullptr || !is_stop) log_failure(log, copy != nullptr ? error.cause() : error.what());
  stop_where([](StepCopy& other) { return !other.explains_failure(); });
  return true;
}

void Run::stop() {
  fail(Error(ErrorKind::Stopped, "the run was stopped"), nullptr);
  stop_where([](StepCopy& /*copy*/) { return true; });
}

void Run::stop_sources() {
  stop_where([](StepCopy& copy) { return copy.streams().is_source(); }, true);
}

void Run::stop_without_error(const StepCopy& aborter) {
  const std::vector<bool> follows =
      fed_only_through(meta, [&](const Hop& hop) { return hop.from == aborter.plan().index; });
  stop_where([&](StepCopy& copy) { return &copy != &aborter && !follows[copy.plan().index]; });
}

void Run::stop_where(const std::function<bool(StepCopy&)>& is_stopped, bool gently) {
  std::vector<Port*> ports;
  {
    const std::lock_guard lock(mutex_);
    for (const auto& copy : copies_) {
      const bool is_spared = result_.success && closing_.contains(copy.get());
      if (!is_spared && is_stopped(*copy)) ports.push_back(&copy->port());
    }
    for (Port* port : ports) port->stop.raise();
  }
  for (Port* port : ports) {
    if (!gently) port->waiter.interrupt();
    port->stop.notify();
  }
}

bool Run::may_close(StepCopy& copy) {
  // The parent's steps may have closed their hops before word of the stop has come here.
  if (embedder_ != nullptr && embedder_->port().stop.is_raised()) follow_embedder();
  const std::lock_guard lock(mutex_);
  if (!result_.success) return !copy.port().stop.is_raised();
  copy.port().stop.lower();
  closing_.insert(&copy);
  return true;
}

void Run::copy_finished() {
  const std::lock_guard lock(mutex_);
  if (--running_ == 0) changed_.notify_all();
}

std::vector<StepStatus> Run::status() const {
  const std::lock_guard lock(mutex_);
  std::vector<StepStatus> steps;
  steps.reserve(copies_.size());
  for (const auto& copy : copies_) steps.push_back(copy->own_status());
  return steps;
}

StepCopy& Run::find_copy(const std::string& step, std::size_t copy) {
  const auto index = meta.find_step(step);
  for (const auto& one : copies_) {
    if (one->plan().index == index && one->copy() == copy) return *one;
  }
  samovar::fail(ErrorKind::Invalid, "no copy {} of a step {} is running", copy, quote(step));
}

void Run::add_result_rows(const Batch& batch) {
  Batch kept = compact(batch);
  const std::lock_guard lock(mutex_);
  if (!result_.rows) result_.rows.emplace();
  if (!kept.empty()) result_.rows->push_back(std::move(kept));
}

void Run::add_result_file(ResultFile file) {
  const std::lock_guard lock(mutex_);
  if (result_paths_.insert(file.path).second) result_.files.push_back(std::move(file));
}

void Run::at_end(std::function<void(bool success)> action) {
  const std::lock_guard lock(mutex_);
  end_actions_.push_back(std::move(action));
}

}
