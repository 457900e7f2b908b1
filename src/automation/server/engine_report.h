#pragma once

#include "automation/server/scripts.h"

namespace samovar::automation {

/// Adds up the steps' counters in a JSON report of pan or kitchen. Empty if there is no such report.
RecordCounts read_engine_report(const std::string& path);

}
