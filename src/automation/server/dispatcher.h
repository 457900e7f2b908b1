#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>

#include "automation/server/runner.h"

namespace samovar::automation {

/// Decides what starts next. A job is looked at only when it, a job that it watches or the clock has changed something
/// for it, so requests that are blocked cost nothing.
class Dispatcher {
 public:
  Dispatcher(Repository& repository, Mover& mover, Runner& runner);

  /// The job, or one that it watches, has changed.
  void reconsider(const Job& job);
  /// When `work` must be called even if nothing happens.
  std::int64_t deadline() const;
  void work();

 private:
  /// Virtual jobs need no slot, so they come first. Then forced ones, then by priority, date and name.
  using Rank = std::tuple<bool, bool, std::int64_t, Day, std::string>;

  bool is_mine(const Job& job, const Request& request) const;
  bool can_start_next() const;
  void admit_waiting(Job& job);
  /// The job's request that may start now, or null.
  const Request* startable(Job& job);
  void hold(const Job& job, const Request& request, const Obstacle& obstacle);

  Repository& repository_;
  Mover& mover_;
  Runner& runner_;
  std::set<std::string> due_;
  /// A rank may be out of date, so its job is checked again before it starts.
  std::set<Rank> ready_;
  std::set<std::pair<std::int64_t, std::string>> alarms_;
  /// By job and lane: the last request whose wait has had its event.
  std::map<std::pair<std::string, Request::Lane>, std::int64_t> reported_;
};

}
