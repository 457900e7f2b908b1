#pragma once

#include <map>
#include <set>
#include <string>

#include "automation/control_file.h"
#include "automation/server/inbox.h"
#include "automation/server/mover.h"

namespace samovar::automation {

/// Turns the control files of the receive folder into requests. It looks at a source's oldest file only, and only when
/// something has happened that could change the answer.
class Receiver {
 public:
  Receiver(Repository& repository, Mover& mover);

  int descriptor() const { return inbox_.descriptor(); }
  /// When `work` must be called even if nothing happens.
  std::int64_t deadline() const;
  /// The job, or one that it watches, has changed.
  void reconsider(const Job& job);
  bool is_holding(const std::string& source, Day date) const;
  void work();

 private:
  struct Delivery {
    std::string name, source;
    Day date;
    Job* job;
    Control control{};
  };
  enum class Result { WaitsForJob, WaitsForFiles, Decided };

  void note(const std::string& name, const Moment& now);
  Result examine(Delivery delivery);
  Result examine_for_job(Delivery& delivery);
  bool are_complete(const std::vector<std::string>& names);
  std::string size_problem(const Control& control) const;
  Result reject(const Delivery& delivery, const std::string& area, Severity severity, const std::string& reason);
  Result accept(Delivery& delivery, const std::set<std::string>& repeats);
  void record_files(const Delivery& delivery, const std::vector<std::string>& paths);

  Repository& repository_;
  const Settings& settings_;
  Mover& mover_;
  Inbox inbox_;
  /// The control files of each source, oldest first.
  std::map<std::string, std::set<std::pair<Day, std::string>>> arrivals_;
  std::set<std::string> due_, waiting_for_files_;
  /// The files that this round has dealt with; they are still in the folder until it commits.
  std::set<std::string> claimed_;
  std::int64_t next_scan_ = 0;
  std::int64_t next_check_ = never;
};

}
