#pragma once

#include <algorithm>
#include <cstdint>

#include "samovar/sdk/calendar.h"
#include "samovar/sdk/options.h"

namespace samovar::subflows {

/// When a job's Start entry lets it begin.
struct Schedule {
  enum class Kind { None, Interval, Daily, Weekly, Monthly };

  Kind kind = Kind::None;
  int interval_seconds = 0;
  int interval_minutes = 0;
  int hour = 0;
  int minute = 0;
  int week_day = 0;
  int month_day = 0;

  void declare(Options& options) {
    options.choice(
        "schedulerType", kind,
        {{"0", Kind::None}, {"1", Kind::Interval}, {"2", Kind::Daily}, {"3", Kind::Weekly}, {"4", Kind::Monthly}},
        "What Start waits for: 0 nothing, 1 an interval, or a time of the 2 day, 3 week or 4 month.");
    options.add("intervalSeconds", interval_seconds, "The seconds of the interval.");
    options.add("intervalMinutes", interval_minutes, "The minutes of the interval.");
    options.add("hour", hour, "The hour of the day, from 0 to 23.");
    options.add("minutes", minute, "The minute of the hour.");
    options.add("weekDay", week_day, "The day of the week, from 0 for Sunday.");
    options.add("dayOfMonth", month_day, "The day of the month; a shorter month takes its last.");
  }

  /// The instant to begin at. Times of day are whole minutes after `now`.
  std::int64_t next(std::int64_t now, const TimeZone& zone) const {
    if (kind == Kind::None) return now;
    if (kind == Kind::Interval)
      return now + interval_seconds * millis_per_second + interval_minutes * millis_per_minute;
    WallClock clock(zone);
    for (std::int64_t day = clock.day(now);; ++day) {
      const std::int64_t time =
          clock.instant(day * millis_per_day + hour * millis_per_hour + minute * millis_per_minute);
      if (time > now && is_due_on(day)) return time;
    }
  }

  bool is_due_on(std::int64_t day) const {
    if (kind == Kind::Weekly) return weekday(day) == floor_mod(week_day, 7) + 1;
    const CivilDate date = civil_date(day);
    return kind == Kind::Daily || date.day == std::clamp(month_day, 1, days_in_month(date.year, date.month));
  }
};

}
