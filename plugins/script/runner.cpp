#include "runner.h"

#include <atomic>

#include "samovar/sdk/tasks.h"

namespace samovar::script {
namespace {

/// What became of a batch: the rows before any failure, and how it ended.
struct Processed {
  std::vector<Batch> output;
  bool goes_on = true;
  std::exception_ptr failure;
};

/// Runners that take batches in turn.
class Lanes {
 public:
  Lanes(std::unique_ptr<Runner> first, std::size_t count, const Program& program, StepContext& context)
      : first_rows_(count), tasks_(context.pool()) {
    runners_.push_back(std::move(first));
    while (runners_.size() < count) {
      runners_.push_back(std::make_unique<Runner>(realm_with(program.tabs, context), program, context));
    }
  }
  Lanes(const Lanes&) = delete;
  Lanes& operator=(const Lanes&) = delete;
  ~Lanes() { stop_after(-1); }

  bool empty() const { return tasks_.empty(); }
  bool should_deliver() const { return tasks_.size() == runners_.size() || tasks_.has_result(); }

  /// Not while `should_deliver`.
  void submit(Batch batch, std::int64_t before) {
    const std::size_t lane = turn_++ % runners_.size();
    first_rows_[lane] = before;
    if (has_ended_) runners_[lane]->stop();
    tasks_.submit([this, &runner = *runners_[lane], batch = std::move(batch), before] {
      Processed done;
      const Outlet outlet{
          .put = [&done](const Batch& rows) { done.output.push_back(rows); },
          .reject = [](const Batch&, const RowError& error) { throw Error(ErrorKind::Data, error.message); }};
      try {
        done.goes_on = runner.process(batch, before, outlet);
      } catch (const Error&) {
        done.failure = std::current_exception();
      }
      if (done.failure || !done.goes_on) stop_after(before);
      return done;
    });
  }

  /// Sends on what the oldest batch gave. Returns false if the script aborts the run.
  bool deliver(Streams& streams) {
    const Processed done = tasks_.take();
    for (const Batch& rows : done.output) streams.put(rows);
    if (done.failure) std::rethrow_exception(done.failure);
    return done.goes_on;
  }

 private:
  /// A script may never end on a row that follows the one which ends the step, and the step's own thread may be the
  /// one that runs it.
  void stop_after(std::int64_t row) {
    has_ended_ = true;
    for (std::size_t lane = 0; lane < runners_.size(); ++lane) {
      if (first_rows_[lane] > row) runners_[lane]->stop();
    }
  }

  std::vector<std::unique_ptr<Runner>> runners_;
  std::vector<std::atomic<std::int64_t>> first_rows_;  ///< Of each runner's latest batch.
  std::atomic<bool> has_ended_ = false;
  std::size_t turn_ = 0;
  OrderedTasks<Processed> tasks_;
};

}

std::unique_ptr<Realm> realm_with(const std::vector<Tab>& tabs, Context& context) {
  auto realm = std::make_unique<Realm>(&context);
  define_natives(*realm, context);
  for (const Tab& tab : tabs) realm->call("addTab", {tab.role, tab.name, tab.source});
  return realm;
}

Runner::Runner(std::unique_ptr<Realm> realm, const Program& program, StepContext& context)
    : realm_(std::move(realm)), exchange_(*realm_, program.input, program.output, context.conventions()) {
  realm_->call("prepare", {program.compatible, context.conventions().empty_is_null,
                           static_cast<int>(context.batch_rows()), static_cast<int>(context.copy())});
  for (const Row& result : program.results) realm_->call("addResult", result);
}

bool Runner::process(Batch batch, std::int64_t before, const Outlet& outlet) {
  const auto rows = static_cast<std::int64_t>(batch.rows());
  exchange_.offer(std::move(batch));
  exchange_.send_to(outlet);
  return realm_->call("process", {rows, before});
}

void Runner::finish(const Outlet& outlet) {
  exchange_.send_to(outlet);
  realm_->call("finish");
}

bool process_in_parallel(std::unique_ptr<Runner> first, std::size_t runners, std::int64_t before,
                         const Program& program, Streams& streams, StepContext& context) {
  Lanes lanes(std::move(first), runners, program, context);
  for (bool has_more = true; has_more || !lanes.empty();) {
    if (!lanes.empty() && (!has_more || lanes.should_deliver() || !streams.is_ready())) {
      if (!lanes.deliver(streams)) return false;
    } else if (std::optional<Batch> batch = streams.take()) {
      lanes.submit(*batch, std::exchange(before, before + static_cast<std::int64_t>(batch->rows())));
    } else {
      has_more = false;
    }
  }
  return true;
}

}
