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
    Variables job_variables;
    Variables engine_variables;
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
  bool has_failed_ = false;
};

/// Keeps a job's checkpoint file up to date.
class Progress {
 public:
  Progress(const EntryRunner& runner, std::string path);

  /// Where the file says to go on, with its variables restored; empty if there is no file. Throws if it does not fit.
  std::optional<Position> resume();
  Trail& start_trail(const Position& position);
  /// Removes the file after success. After a failure it points at the entry that failed.
  void finish(const Result& result);

 private:
  friend class Trail;

  void save(bool has_failed);
  void note_secrets(std::size_t entry);
  void restore_secrets(const Checkpoint& checkpoint);

  const EntryRunner& runner_;
  std::string path_;
  std::string job_digest_;
  std::string command_digest_;
  Variables first_job_variables_;
  Variables first_engine_variables_;
  std::mutex mutex_;
  std::optional<Trail> trail_;
  /// By secret variable: its value when last seen, and the entry that gave it that.
  std::map<std::string, std::pair<std::string, std::size_t>> secrets_;
  bool has_warned_ = false;
};

}
