#include "cell.h"

#include <algorithm>
#include <cmath>

#include "samovar/sdk/calendar.h"
#include "samovar/sdk/strings.h"

namespace samovar::excel {
namespace {

constexpr std::int64_t serial_of_1970 = 25'569;
constexpr std::int64_t serial_of_1904 = 1'462;
constexpr std::int64_t serial_of_10000 = 2'958'466;
/// Excel counts a 29 February 1900, so the days before this one are one off.
constexpr std::int64_t serial_of_march_1900 = 61;

/// A format's code without quoted text, escaped characters, colours and locales, in small letters.
std::string bare_code(std::string_view code) {
  std::string bare;
  for (std::size_t at = 0; at < code.size(); ++at) {
    const char sign = code[at];
    if (sign == '\\' || sign == '_' || sign == '*') {
      ++at;
    } else if (sign == '"' || sign == '[') {
      const std::size_t end = std::min(code.find(sign == '"' ? '"' : ']', at + 1), code.size());
      const std::string_view inside = code.substr(at + 1, end - at - 1);
      if (sign == '[' && inside.find_first_not_of("hHmMsS") == std::string_view::npos) bare += inside;
      at = end;
    } else {
      bare += sign;
    }
  }
  return lower_ascii(bare);
}

}

std::string column_name(int column) {
  std::string name;
  for (++column; column > 0; column = (column - 1) / 26) name.insert(0, 1, static_cast<char>('A' + (column - 1) % 26));
  return name;
}

std::string place_name(Place place) { return column_name(place.column) + std::to_string(place.row + 1); }

std::optional<Place> parse_place(std::string_view name) {
  int row = 0;
  int column = 0;
  for (const char sign : name) {
    if (const int letter = (sign | 0x20) - 'a'; letter >= 0 && letter < 26 && row == 0) {
      column = column * 26 + letter + 1;
    } else if (sign >= '0' && sign <= '9') {
      row = row * 10 + (sign - '0');
    } else if (sign != '$') {
      return {};
    }
    if (row > max_rows || column > max_columns) return {};
  }
  if (row == 0 || column == 0) return {};
  return Place{row - 1, column - 1};
}

std::optional<std::size_t> find_sheet(const std::vector<std::string>& names, std::string_view name) {
  const auto found =
      std::find_if(names.begin(), names.end(), [&](auto& one) { return equals_ignoring_case(one, name); });
  return found == names.end() ? std::nullopt : std::optional<std::size_t>(found - names.begin());
}

bool is_date_format(int id, std::string_view code) {
  if (code.empty()) {
    return (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 45 && id <= 47) || (id >= 50 && id <= 58);
  }
  const std::string bare = bare_code(code);
  return bare.find_first_of("ymdhs") != std::string::npos && bare.find_first_of("#?") == std::string::npos &&
         !bare.starts_with('0') && !bare.starts_with("standard");
}

Cell DaySerials::date(double serial) const {
  if (!(serial >= 0 && serial < serial_of_10000)) return {Cell::Kind::Number, serial};
  double day = std::floor(serial);
  const double unit = as_jxl ? 1000 : 1;
  const double time = std::round((serial - day) * millis_per_day / unit) * unit;
  if (from_1904) {
    day += serial_of_1904;
  } else if (day < serial_of_march_1900 && !(as_jxl && day == 0)) {
    ++day;
  }
  return {Cell::Kind::Date, (day - serial_of_1970) * millis_per_day + time};
}

std::optional<double> DaySerials::serial(std::int64_t wall) const {
  std::int64_t day = floor_div(wall, millis_per_day) + serial_of_1970;
  if (day >= serial_of_10000) return {};
  if (from_1904) {
    day -= serial_of_1904;
  } else if (day > 0 && day < serial_of_march_1900) {
    --day;
  }
  if (day < 0) return {};
  return static_cast<double>(day) + static_cast<double>(floor_mod(wall, millis_per_day)) / millis_per_day;
}

}
