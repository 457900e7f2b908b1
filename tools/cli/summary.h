#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "samovar/log.h"

namespace samovar::cli {

/// "42 seconds", or "1 minutes and 5 seconds (65 seconds total)" with hours and days likewise.
std::string describe_duration(std::int64_t seconds);

/// Logs when a run began and ended and how long it took. Returns that in whole seconds.
std::int64_t log_run_time(const Log& log, std::chrono::system_clock::time_point start);

}
