#pragma once

#include "cli/live_view.h"
#include "cli/locate.h"
#include "cli/process.h"
#include "cli/recorder.h"

namespace samovar::cli {

/// Stands by a program's one run: it answers signals, enforces --timeout, says why a run is stuck, and writes --report.
/// It outlives the run.
class Supervisor final : private RunObserver {
 public:
  /// Throws Exit if the report's name has neither ending.
  explicit Supervisor(Session& session);

  /// `load_flow`, with a report if that fails.
  template <class Meta>
  Meta load() {
    try {
      return load_flow<Meta>(session_);
    } catch (const Exit& exit) {
      report_load_failure(exit.what());
      throw;
    }
  }

  /// Before the run starts. Keep the result until it has ended.
  SignalWatch watch(Execution& run);
  /// For a run that failed: the code of the signal or time-out that ended it, else `otherwise`.
  int exit_code(int otherwise) const;

 private:
  using Clock = SignalWatch::Clock;

  void flow_begins(Execution& flow) override;
  void flow_ends(Execution& flow, const Result& result) override;
  void entry_begins(const Context& entry) override;
  void entry_ends(const Context& entry, const Result& result) override;

  Clock::time_point tick(Execution& run);
  void report_load_failure(const std::string& why);
  void write_report(const std::string& file);

  Session& session_;
  LiveView view_;
  std::optional<Recorder> recorder_;
  std::chrono::milliseconds stall_time_;
  Clock::time_point deadline_ = Clock::time_point::max();
  std::atomic<bool> has_timed_out_{false};
  std::int64_t movement_ = -1;
  Clock::time_point last_movement_;
  Clock::time_point next_complaint_;
};

}
