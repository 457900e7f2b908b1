#pragma once

#include <map>
#include <string>
#include <vector>

#include "automation/catalog.h"
#include "automation/server/children.h"
#include "automation/settings.h"

/// What is in a job's `bin` folder, how each kind of file is called, and what it reports.
namespace samovar::automation {

/// Runs first if it is there, and its result is ignored.
inline constexpr std::string_view merge_script = "merge_file.sh";

std::string bin_folder(const Settings& settings, const Job& job);
/// In the order in which they run. Throws if there are none.
std::vector<std::string> list_scripts(const Settings& settings, const Job& job);

struct ScriptCall {
  Launch launch;
  /// The report as a page and as JSON. Empty unless it is a .ktr or .kjb.
  std::string report_file{}, counts_file{};
};
ScriptCall call_for(const Settings& settings, const Job& job, const Request& request, const std::string& script,
                    const std::string& log_folder);

/// By column of ETL_Record_Log. Empty if the script reported none.
using RecordCounts = std::map<std::string, std::int64_t>;
/// From the engine's report, or from the FastLoad or MultiLoad output of step 0100.
RecordCounts read_record_counts(const std::string& script, const ScriptCall& call);

}
