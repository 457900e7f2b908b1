#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "automation/life_cycle.h"
#include "automation/server/mover.h"
#include "automation/server/scripts.h"

namespace samovar::automation {

/// This server's running jobs: their scripts one after another, their logs, and their files. A script starts only after
/// the repository has recorded it, so a crash can lose a start but never repeat one.
class Runner {
 public:
  /// Fails the runs that this server left behind.
  Runner(Repository& repository, Mover& mover, Guardian& guardian);
  ~Runner();

  bool is_idle() const { return runs_.empty(); }
  bool has_free_slot() const;
  std::vector<int> descriptors() const;
  std::int64_t deadline() const;

  // Inside a Change.

  /// What on this server keeps a request from starting.
  Verdict check(const Job& job, const Request& request);
  void start(Job& job, const Request& queued);
  /// Puts away the files of this server's Abandoned requests.
  void tidy(Job& job);

  /// After the commit: starts the scripts that are recorded and not yet running.
  void launch();
  /// Enforces time-outs, and goes on from the scripts that have ended.
  void work();

 private:
  struct Run;

  Request with_files(const Job& job, Request request);
  void begin_script(Run& run, Job& job);
  void end_script(Run& run, const Job& job, int exit_code);
  /// Returns whether the run is over.
  bool advance(Run& run);
  void finish(Run& run, Job& job);
  /// Returns the request with the new paths.
  Request move_files(Request request, const std::string& folder);
  void archive(Job& job, const Request& request, const std::string& area);
  void log(const Run& run, const std::string& text);

  Repository& repository_;
  const Settings& settings_;
  Mover& mover_;
  Guardian& guardian_;
  /// By job.
  std::map<std::string, std::unique_ptr<Run>> runs_;
};

}
