#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "automation/dates.h"

namespace samovar::automation {

inline constexpr std::int64_t largest_control_file = 1 << 20;

struct ControlName {
  /// In upper case.
  std::string source;
  /// `no_day` if the name holds no real date.
  Day date;
};

/// Reads a name in the receive folder by AUTO_NAME's mode. Empty if it is not that of a control file.
std::optional<ControlName> parse_control_name(std::string_view name, int mode, Day today);

struct DataFile {
  std::string name;
  std::int64_t size = 0;
  std::int64_t records = 0;
};

struct Control {
  /// From the lines that are sound.
  std::vector<DataFile> files{};
  /// What is wrong with the first that is not, or empty.
  std::string problem{};

  std::int64_t expected_records() const;
  /// A line for each file: only the name, or name, size and record count.
  std::string text(bool names_only) const;
};

Control parse_control(std::string_view text);

/// The name in queue and process: DWH_SALES_20270131.dir.
std::string queue_name(const std::string& system, const std::string& file_head, Day date);

}
