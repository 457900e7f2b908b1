#include "job/progress.h"

#include <utility>

namespace samovar {
namespace {

/// The entries that the walk can reach from these if nothing fails, themselves included.
std::vector<bool> success_line(const EntryRunner& runner, std::vector<std::size_t> next) {
  std::vector<bool> reached(runner.job().meta().entries().size());
  while (!next.empty()) {
    const std::size_t entry = next.back();
    next.pop_back();
    if (reached[entry]) continue;
    reached[entry] = true;
    for (const JobHop& hop : runner.meta(entry).hops) {
      if (hop.when != JobHop::When::Failure) next.push_back(hop.to);
    }
  }
  return reached;
}

}

Trail::Trail(Progress& progress, Trail* parent, Position position)
    : progress_(progress), parent_(parent), current_(point_at(std::move(position))) {}

Trail::Point Trail::point_at(Position position) const { return {std::move(position), progress_.copy_scopes()}; }

void Trail::arrive(const Position& position) {
  const auto held = progress_.lock();
  if (failure_ && failure_->success_line[*position.entry]) failure_->is_behind = true;
  previous_ = std::exchange(current_, point_at(position));
  if (has_succeeded_) previous_->position.rewind_entry();
  progress_.save(false);
}

bool Trail::begin_row(std::size_t row, const Result& so_far) {
  const auto held = progress_.lock();
  const Position& was = current_.position;
  if (row <= was.row) return row == was.row;
  progress_.note_secrets(was.entry.value());
  Position next{.pending = was.pending, .entry = was.entry, .result = so_far, .row = row};
  next.result.rows = was.result.rows;
  current_ = point_at(std::move(next));
  progress_.save(false);
  return true;
}

void Trail::leave(std::size_t entry, const Result& result) {
  const auto held = progress_.lock();
  progress_.note_secrets(entry);
  has_succeeded_ = result.success;
  const EntryTraits& traits = progress_.runner_.traits(entry);
  const bool passes_result_on = traits.keeps_errors || !traits.evaluates;
  if (result.success || passes_result_on) return;
  const bool is_handling = failure_ && !failure_->is_behind;
  if (is_handling && (failure_->has_errors || traits.gives_up)) return;
  failure_ = {traits.gives_up ? previous_.value_or(current_) : current_, result.counters.errors > 0,
              success_line(progress_.runner_, {entry})};
}

std::vector<Trail*> Trail::add_branches(const std::vector<Position>& branches) {
  std::vector<Trail*> trails;
  trails.reserve(branches.size());
  for (const Position& branch : branches) trails.push_back(&branches_.emplace_back(progress_, this, branch));
  return trails;
}

std::vector<Trail*> Trail::fork(const Position& position) {
  const auto held = progress_.lock();
  current_ = point_at({.pending = position.pending, .result = position.result});
  return add_branches(position.branches);
}

std::vector<Trail*> Trail::end_branch(const Result& result, const std::vector<Position>& branches) {
  Progress& progress = progress_;
  Trail& parent = *parent_;
  const auto held = progress.lock();
  has_failed_ = result.counters.errors > 0 && branches.empty();
  if (!has_failed_) {
    add_branch_result(parent.current_.position.result, result);
    parent.branches_.remove_if([this](const Trail& trail) { return &trail == this; });
  }
  std::vector<Trail*> trails = parent.add_branches(branches);
  progress.save(false);
  return trails;
}

void Trail::join() {
  const auto held = progress_.lock();
  if (branches_.empty()) return;
  // Those that are left have failed or were stopped. They alone run again.
  failure_ = {resume_point(false), true, success_line(progress_.runner_, {})};
  branches_.clear();
}

Trail::Point Trail::resume_point(bool has_failed) const {
  if (failure_ && (has_failed || (failure_->has_errors && !failure_->is_behind))) return failure_->point;
  if (current_.position.entry) return current_;
  Point point = point_at(current_.position);
  for (const Trail& branch : branches_)
    point.position.branches.push_back(branch.resume_point(branch.has_failed_).position);
  return point;
}

}
