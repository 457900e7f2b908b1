#pragma once

#include <list>
#include <mutex>

#include "job/checkpoint_file.h"
#include "job/entry_runner.h"

namespace samovar {

class Progress;

/// Where one strand of the walk would resume. That is the entry it is at, unless an earlier one has failed and the walk
/// has not come back to where success would have led: then it is only handling that failure.
class Trail {
 public:
  Trail(Progress& progress, Trail* parent, Position position);

  void arrive(const Position& position);
  /// See samovar::begin_row.
  bool begin_row(std::size_t row, const Result& so_far);
  void leave(std::size_t entry, const Result& result);
  /// One trail for each of the position's branches.
  std::vector<Trail*> fork(const Position& position);
  /// Ends this branch's trail, unless the branch failed, and starts those of the branches that it leaves.
  std::vector<Trail*> end_branch(const Result& result, const std::vector<Position>& branches);
  void join();

 private:
  friend class Progress;

  struct Point {
    Position position;
    std::vector<Variables> scopes;
  };
  struct Failure {
    Point point;
    bool has_errors;  ///< Else a test was false, which is often a mere choice of way.
    std::vector<bool> success_line;
    bool is_behind = false;
  };

  Point point_at(Position position) const;
  std::vector<Trail*> add_branches(const std::vector<Position>& branches);
  /// `has_failed`: the strand has ended in failure, so even a false test is worth going back to.
  Point resume_point(bool has_failed) const;

  Progress& progress_;
  Trail* parent_;
  Point current_;
  std::optional<Point> previous_;
  std::optional<Failure> failure_;
  std::list<Trail> branches_;
  bool has_succeeded_ = false;  ///< The entry last left.
  bool has_failed_ = false;     ///< The whole branch.
};

/// Keeps a job's checkpoint up to date: the top job's in the file, and a sub-job's in the position of its caller.
class Progress {
 public:
  Progress(const EntryRunner& runner, std::string path);
  Progress(const EntryRunner& runner, Trail& caller);

  /// Where the checkpoint says to go on, with its variables restored; empty if there is none. Throws if it does not
  /// fit.
  std::optional<Position> resume();
  Trail& start_trail(const Position& position);
  /// Success of the top job removes the file. After a failure the checkpoint points at the entry that failed.
  void finish(const Result& result);

 private:
  friend class Trail;

  Progress& top() { return caller_ != nullptr ? caller_->progress_.top() : *this; }
  std::unique_lock<std::mutex> lock() { return std::unique_lock(top().mutex_); }
  std::vector<Variables> copy_scopes() const;
  void save(bool has_failed);
  void note_secrets(std::size_t entry);

  std::optional<Checkpoint> stored();
  [[noreturn]] void refuse(std::string_view why);
  void check_sub_jobs(const Position& position);
  void restore_variables(const Checkpoint& checkpoint);
  void restore_secrets(const Checkpoint& checkpoint);

  const EntryRunner& runner_;
  Trail* caller_ = nullptr;
  CheckpointFile file_;
  std::string job_digest_;
  /// What the job can set: its own variables, then those of each caller, then the engine's. The list ends before a
  /// caller that runs branches, which saves its variables as all of them have left them.
  std::vector<Variables*> scopes_;
  std::vector<Variables> first_scopes_;
  std::mutex mutex_;
  std::optional<Trail> trail_;
  /// By secret variable: its value when last seen, and the entry that gave it that.
  std::map<std::string, std::pair<std::string, std::size_t>> secrets_;
  bool has_warned_ = false;
};

}
