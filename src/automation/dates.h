#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "samovar/sdk/calendar.h"

namespace samovar::automation {

/// Days since 1970-01-01.
using Day = std::int64_t;
/// Before every date. It is written as the empty text.
inline constexpr Day no_day = -1'000'000;
/// An instant after every other.
inline constexpr std::int64_t never = INT64_MAX;

/// Empty unless it is a real date of the years 1900 to 9999.
std::optional<Day> make_day(std::int64_t year, std::int64_t month, std::int64_t day);
/// Reads 2027-01-31 or 20270131.
std::optional<Day> parse_day(std::string_view text);
/// The same, but throws an Invalid error.
Day require_day(std::string_view text);
std::string iso_date(Day day);
/// 20270131, as in the names of files and folders.
std::string compact_date(Day day);

/// An instant as the wall clock shows it.
struct Moment {
  Moment(std::int64_t at, const TimeZone& zone);

  int hour() const { return static_cast<int>(time_of_day / millis_per_hour); }
  int minute_of_day() const { return static_cast<int>(time_of_day / millis_per_minute); }
  /// 2027-01-31 23:59:59
  std::string text() const;

  std::int64_t instant;
  Day day;
  std::int64_t time_of_day;
};

}
