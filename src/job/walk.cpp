#include "job/walk.h"

#include <algorithm>
#include <list>
#include <thread>
#include <utility>

#include "samovar/sdk/result_files.h"

namespace samovar {
namespace {

/// The first hop from `first` on that an entry's result leads along, or the number of hops.
std::size_t next_hop(const EntryRunner& runner, std::size_t entry, std::size_t first, bool success) {
  const std::vector<JobHop>& hops = runner.meta(entry).hops;
  const JobHop::When outcome = success ? JobHop::When::Success : JobHop::When::Failure;
  const auto is_followed = [&](const JobHop& hop) {
    return hop.when == JobHop::When::Always || (runner.traits(entry).evaluates && hop.when == outcome);
  };
  return static_cast<std::size_t>(
      std::find_if(hops.begin() + static_cast<std::ptrdiff_t>(first), hops.end(), is_followed) - hops.begin());
}

/// Takes the pending entry's next hop, and returns its target. As in Kettle, that clears the errors for the later hops
/// too (result-errors-cleared-for-later-branches).
std::size_t take_hop(const EntryRunner& runner, Position::Pending& from) {
  const std::size_t target = runner.meta(from.entry).hops[from.next_hop].to;
  if (!runner.traits(target).keeps_errors) {
    from.result.counters.errors = 0;
    from.result.error.reset();
  }
  ++from.result.entry_number;
  from.next_hop = next_hop(runner, from.entry, from.next_hop + 1, from.result.success);
  return target;
}

bool has_hop_left(const EntryRunner& runner, const Position::Pending& from) {
  return from.next_hop < runner.meta(from.entry).hops.size();
}

/// Runs the position's entry, and notes what follows it as pending or as branches. False if a stop cut it short.
bool run_entry(const EntryRunner& runner, Position& at, Trail* trail) {
  const std::size_t entry = *std::exchange(at.entry, std::nullopt);
  const Log& log = runner.job().log();
  const bool is_start = entry == runner.job().meta().start();
  if (!is_start) log.print(LogLevel::Basic, "Starting entry [{}]", runner.meta(entry).name);
  using Outcome = EntryRunner::Outcome;
  const Outcome outcome = runner.run(entry, at.result, trail);
  at.rewind_entry();
  if (outcome == Outcome::CutShort) return false;
  if (!is_start)
    log.print(LogLevel::Basic, "Finished job entry [{}] (result=[{}])", runner.meta(entry).name, at.result.success);
  if (trail != nullptr) trail->leave(entry, at.result);

  const std::size_t first = next_hop(runner, entry, 0, at.result.success);
  if (outcome == Outcome::EndsJob) at.pending.clear();
  if (outcome == Outcome::EndsJob || first == runner.meta(entry).hops.size()) return true;
  Position::Pending done{entry, first, std::move(at.result)};
  if (!runner.meta(entry).parallel) {
    at.pending.push_back(std::move(done));
    return true;
  }
  while (has_hop_left(runner, done)) {
    const std::size_t target = take_hop(runner, done);
    at.branches.push_back({.entry = target, .result = done.result});
  }
  at.result = std::move(done.result);
  return true;
}

/// How a strand ended. One that forks as its last act leaves its branches to the fork that it belongs to, so that a
/// loop through a parallel entry does not nest.
struct Ending {
  Result result;
  std::vector<Position> branches{};
  bool is_whole = true;
};

Ending walk_strand(const EntryRunner& runner, Position at, Trail* trail, bool is_branch);

/// Runs branches on a thread each, and adds up their results.
class Fork {
 public:
  Fork(const EntryRunner& runner, Result own) : runner_(runner), total_(std::move(own)) {}

  Ending run(std::vector<Position> branches, const std::vector<Trail*>& trails) {
    std::unique_lock lock(mutex_);
    launch(std::move(branches), trails);
    while (!threads_.empty()) {
      changed_.wait(lock, [this] { return !ended_.empty(); });
      for (const auto& thread : std::exchange(ended_, {})) {
        thread->join();
        threads_.erase(thread);
      }
    }
    if (failure_) std::rethrow_exception(failure_);
    return {std::move(total_), {}, is_whole_};
  }

 private:
  using Threads = std::list<std::thread>;

  /// Requires the lock.
  void launch(std::vector<Position> branches, const std::vector<Trail*>& trails) {
    for (std::size_t index = 0; index < branches.size(); ++index) {
      const auto thread = threads_.emplace(threads_.end());
      try {
        *thread = std::thread(&Fork::run_branch, this, std::move(branches[index]),
                              trails.empty() ? nullptr : trails[index], thread);
      } catch (...) {
        threads_.erase(thread);
        failure_ = std::current_exception();
      }
    }
  }

  void run_branch(Position from, Trail* trail, Threads::iterator self) {
    std::unique_lock lock(mutex_, std::defer_lock);
    try {
      Ending ending = walk_strand(runner_, std::move(from), trail, true);
      lock.lock();
      add_branch_result(total_, ending.result);
      is_whole_ = is_whole_ && ending.is_whole;
      const bool tracks = trail != nullptr && ending.is_whole;
      const std::vector<Trail*> trails =
          tracks ? trail->end_branch(ending.result, ending.branches) : std::vector<Trail*>();
      launch(std::move(ending.branches), trails);
    } catch (...) {
      if (!lock.owns_lock()) lock.lock();
      failure_ = std::current_exception();
    }
    ended_.push_back(self);
    changed_.notify_one();
  }

  const EntryRunner& runner_;
  std::mutex mutex_;
  std::condition_variable changed_;
  Threads threads_;
  std::vector<Threads::iterator> ended_;
  Result total_;
  bool is_whole_ = true;
  std::exception_ptr failure_;
};

Ending walk_strand(const EntryRunner& runner, Position at, Trail* trail, bool is_branch) {
  bool is_whole = true;
  while (is_whole) {
    if (at.entry) {
      if (trail != nullptr) trail->arrive(at);
      is_whole = !runner.is_stopped() && run_entry(runner, at, trail);
    } else if (!at.branches.empty()) {
      if (is_branch && at.pending.empty()) return {std::move(at.result), std::move(at.branches)};
      const std::vector<Trail*> trails = trail != nullptr ? trail->fork(at) : std::vector<Trail*>();
      Ending joined = Fork(runner, std::move(at.result)).run(std::exchange(at.branches, {}), trails);
      at.result = std::move(joined.result);
      is_whole = joined.is_whole;
      if (trail != nullptr) trail->join();
    } else if (at.pending.empty()) {
      break;
    } else {
      Position::Pending& from = at.pending.back();
      at.entry = take_hop(runner, from);
      const bool is_last = !has_hop_left(runner, from);
      at.result = is_last ? std::move(from.result) : from.result;
      if (is_last) at.pending.pop_back();
    }
  }
  if (at.result.counters.errors > 0) at.result.success = false;
  return {std::move(at.result), {}, is_whole};
}

}

void add_branch_result(Result& total, const Result& branch) {
  total.counters += branch.counters;
  total.files_retrieved += branch.files_retrieved;
  if (!total.error) total.error = branch.error;
  if (branch.rows) {
    if (!total.rows) total.rows.emplace();
    total.rows->insert(total.rows->end(), branch.rows->begin(), branch.rows->end());
  }
  merge_result_files(total.files, branch.files);
}

Result walk_job(const EntryRunner& runner, Position from, Trail* trail) {
  return walk_strand(runner, std::move(from), trail, false).result;
}

}
