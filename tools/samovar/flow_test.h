#pragma once

#include <map>
#include <string>

#include "common.h"

namespace samovar::cli {

/// The file that makes a folder a test, and the folder beside it that holds the expected results.
inline constexpr std::string_view test_file = "test.properties";
inline constexpr std::string_view expected_folder = "expected";

/// Contents by path: rows/NAME.jsonl for a step's rows, files/PATH for each file that the run made or changed.
using Results = std::map<std::string, std::string>;

/// Runs the test's flow in a scratch copy of its folder. Throws if the test is malformed, or if the run's success is
/// not as the test says.
Results run_flow_test(const fs::path& folder, SiteOptions site);

}
