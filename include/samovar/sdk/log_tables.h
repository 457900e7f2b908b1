#pragma once

#include <memory>
#include <string>
#include <vector>

#include "samovar/sdk/services.h"
#include "samovar/trans.h"

namespace SAMOVAR_API samovar {

/// A run's place in its log table, as Get system info tells it. Dates are milliseconds since 1970.
struct RunRecord {
  /// Where a date range starts if no earlier run is on record (system-info-types).
  static constexpr std::int64_t earliest_date = -2'208'992'400'000;

  explicit RunRecord(std::int64_t start_time) : end_date(start_time) {}

  std::int64_t batch_id = 0;
  std::int64_t start_date = earliest_date;
  std::int64_t end_date;
};

/// Settled before any step or entry runs, and valid until the run ends.
RunRecord& run_record(Execution& execution);

/// Where a log table is, from the flow's file or else from the KETTLE_*_LOG_* variables.
struct LogTablePlace {
  std::string connection, schema, table;
  XmlNode xml;

  explicit operator bool() const { return !connection.empty() && !table.empty(); }
};

/// Writes the log tables of one run.
class RunLog {
 public:
  virtual ~RunLog() = default;

  /// From any of a job's threads. `entry` is an index of JobMeta::entries().
  virtual void entry_finished(std::size_t entry, const Result& result) = 0;
  /// A row that cannot be written is logged, and does not change the result.
  virtual void finish(const Result& result, const std::vector<StepStatus>& steps) = 0;
};

class LogTables : public Service {
 public:
  static constexpr std::string_view id = "log tables";

  /// Any of them may be false. `parts` is for steps or entries.
  struct Places {
    LogTablePlace whole, parts, channels;
  };

  /// Fills the run's record and writes its first row, or throws.
  virtual std::unique_ptr<RunLog> begin(Execution& execution, const Places& places) = 0;
};

/// For a run that has just begun. Null, with no plugin loaded, unless it has a log table of a kind that is written.
std::unique_ptr<RunLog> begin_run_log(Execution& execution);

}
