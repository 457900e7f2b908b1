#pragma once

#include <chrono>
#include <map>
#include <mutex>

#include "cli/report.h"
#include "samovar/observer.h"
#include "samovar/trans.h"

namespace samovar::cli {

/// Builds the report of a run as it goes. The values of secret variables and fields are kept out.
class Recorder final : public RunObserver {
 public:
  void flow_begins(Execution& flow) override;
  void flow_ends(Execution& flow, const Result& result) override;
  void entry_begins(const Context& entry) override;
  void entry_ends(const Context& entry, const Result& result) override;

  /// Whole once the root has ended.
  Report& report() { return report_; }

 private:
  double now() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }
  Report::Transformation& summary_of(const Trans& trans);
  void sample_rejects(Trans& trans, Report::Transformation& summary);
  void add_run(const Trans& trans, const Result& result);
  void finish(Execution& root, const Result& result);

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  Report report_;
  std::map<const void*, double> starts_;  ///< Of the flows and entries that are running.
  std::map<std::string, Report::Transformation*> summaries_;
};

}
