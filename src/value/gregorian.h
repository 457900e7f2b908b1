#pragma once

#include <cstdint>

#include "samovar/sdk/calendar.h"

/// The Gregorian calendar alone, in 32-bit arithmetic, for years from 1 to a million. Years are counted from March,
/// which puts the leap day last (Neri and Schneider, "Euclidean affine functions and their application to calendar
/// algorithms").
namespace samovar::gregorian {

inline constexpr std::int32_t days_before_1970 = 719'468;

constexpr bool is_leap(std::int64_t year) { return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0); }

/// Days from 1 March to the first of the month, 1 to 12.
constexpr std::uint32_t days_since_march(std::uint32_t month) {
  return (979 * (month <= 2 ? month + 12 : month) - 2919) / 32;
}

constexpr CivilDate date_since_march(std::int64_t year, std::uint32_t days) {
  const std::uint32_t packed = 2141 * days + 197'913;
  const int next_year = days >= 306 ? 1 : 0;
  return {year + next_year, static_cast<int>(packed >> 16) - 12 * next_year,
          static_cast<int>((packed & 0xFFFF) / 2141) + 1};
}

constexpr std::int32_t day_of(std::uint32_t year, std::uint32_t month, std::uint32_t day) {
  year -= month <= 2 ? 1 : 0;
  const std::uint32_t century = year / 100;
  return static_cast<std::int32_t>(1461 * year / 4 - century + century / 4 + days_since_march(month) + day - 1) -
         days_before_1970;
}

constexpr CivilDate date_of(std::int32_t day) {
  const std::uint32_t quarters = 4 * static_cast<std::uint32_t>(day + days_before_1970) + 3;
  const std::uint32_t in_century = quarters % 146'097 | 3;
  return date_since_march(quarters / 146'097 * 100 + in_century / 1461, in_century % 1461 / 4);
}

}
