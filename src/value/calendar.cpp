#include "samovar/sdk/calendar.h"

#include <algorithm>
#include <chrono>

#include "value/gregorian.h"

namespace samovar {
namespace {

constexpr std::int64_t first_gregorian_day = gregorian::day_of(1582, 10, 15);
constexpr std::int64_t days_in_400_years = 146'097;
constexpr std::int64_t days_in_4_years = 1461;
constexpr std::int64_t julian_days_before_1970 = gregorian::days_before_1970 + 2;

std::int64_t first_gregorian(std::int64_t year, std::uint32_t month) {
  const auto in_cycle = static_cast<std::uint32_t>(year % 400 + 400);
  return gregorian::day_of(in_cycle, month, 1) + (year / 400 - 1) * days_in_400_years;
}

std::int64_t first_julian(std::int64_t year, std::uint32_t month) {
  year -= month <= 2 ? 1 : 0;
  return floor_div(days_in_4_years * year, 4) + gregorian::days_since_march(month) - julian_days_before_1970;
}

}

std::int64_t current_millis() {
  using namespace std::chrono;
  return duration_cast<milliseconds>(system_clock::now().time_since_epoch()).count();
}

CivilDate civil_date(std::int64_t day) {
  if (day < first_gregorian_day) {
    const std::int64_t quarters = 4 * (day + julian_days_before_1970) + 3;
    return gregorian::date_since_march(floor_div(quarters, days_in_4_years),
                                       static_cast<std::uint32_t>(floor_mod(quarters, days_in_4_years) / 4));
  }
  CivilDate date = gregorian::date_of(static_cast<std::int32_t>(day % days_in_400_years));
  date.year += day / days_in_400_years * 400;
  return date;
}

std::int64_t day_of(std::int64_t year, std::int64_t month, std::int64_t day) {
  year += floor_div(month - 1, 12);
  const auto in_year = static_cast<std::uint32_t>(floor_mod(month - 1, 12) + 1);
  const std::int64_t modern = first_gregorian(year, in_year) + day - 1;
  return modern >= first_gregorian_day ? modern : first_julian(year, in_year) + day - 1;
}

int days_in_month(std::int64_t year, int month) {
  if (month != 2) return 30 + (month + month / 8) % 2;
  return (year < 1582 ? year % 4 == 0 : gregorian::is_leap(year)) ? 29 : 28;
}

std::int64_t plus_months(std::int64_t day, std::int64_t months) {
  const CivilDate date = civil_date(day);
  const std::int64_t year = date.year + floor_div(date.month - 1 + months, 12);
  const int month = static_cast<int>(floor_mod(date.month - 1 + months, 12)) + 1;
  return day_of(year, month, std::min(date.day, days_in_month(year, month)));
}

std::int64_t WeekRules::first_week(std::int64_t first) const {
  const std::int64_t days_before = floor_mod(weekday(first) - first_day, 7);
  return first - days_before + (7 - days_before < minimal_days ? 7 : 0);
}

std::int64_t WeekRules::week_year(std::int64_t day) const {
  // A week belongs to the year that holds the first of its last `minimal_days` days.
  return civil_date(day - floor_mod(weekday(day) - first_day, 7) + 7 - minimal_days).year;
}

int WeekRules::week_of_year(std::int64_t day) const {
  return static_cast<int>((day - first_week(day_of(week_year(day), 1, 1))) / 7) + 1;
}

int WeekRules::week_of_month(std::int64_t day) const {
  const CivilDate date = civil_date(day);
  return static_cast<int>(floor_div(day - first_week(day_of(date.year, date.month, 1)), 7)) + 1;
}

}
