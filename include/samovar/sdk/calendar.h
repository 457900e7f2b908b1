#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "samovar/cells.h"

/// Java's GregorianCalendar and TimeZone. An *instant* is milliseconds since 1970 UTC; a *wall time* is an instant plus
/// its zone's offset; a *day* counts days since 1970-01-01. The calendar is Julian before 1582-10-15.
namespace SAMOVAR_API samovar {

inline constexpr std::int64_t millis_per_second = 1'000;
inline constexpr std::int64_t millis_per_minute = 60'000;
inline constexpr std::int64_t millis_per_hour = 3'600'000;
inline constexpr std::int64_t millis_per_day = 86'400'000;
inline constexpr std::int64_t nanos_per_milli = 1'000'000;

/// Both need a positive divisor.
constexpr std::int64_t floor_div(std::int64_t a, std::int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }
constexpr std::int64_t floor_mod(std::int64_t a, std::int64_t b) { return a % b + (a % b < 0 ? b : 0); }

constexpr std::int64_t millis_of(Timestamp time) {
  return static_cast<std::int64_t>(Int128{time.seconds} * millis_per_second + time.nanos / nanos_per_milli);
}
constexpr Timestamp timestamp_of(std::int64_t instant) {
  return {floor_div(instant, millis_per_second), floor_mod(instant, millis_per_second) * nanos_per_milli};
}
std::int64_t current_millis();

struct CivilDate {
  std::int64_t year;  ///< 0 is 1 BC.
  int month;          ///< 1 to 12.
  int day;

  std::int64_t year_of_era() const { return year > 0 ? year : 1 - year; }
  bool operator==(const CivilDate&) const = default;
};

CivilDate civil_date(std::int64_t day);
/// A month or a day out of range carries over: month 13 is January of the next year, day 0 the last of the month
/// before.
std::int64_t day_of(std::int64_t year, std::int64_t month, std::int64_t day);
/// The number of the month's last day.
int days_in_month(std::int64_t year, int month);
/// The same day of the month, or the month's last if it has none.
std::int64_t plus_months(std::int64_t day, std::int64_t months);
/// 1 is Sunday, 7 is Saturday.
constexpr int weekday(std::int64_t day) { return static_cast<int>(floor_mod(day + 4, 7)) + 1; }

/// How a country numbers weeks. The default is that of the United States.
struct WeekRules {
  int first_day = 1;     ///< As `weekday` gives it.
  int minimal_days = 1;  ///< How many days of its first week must lie in a year or month.

  /// The day on which week 1 begins, for the year or month that begins on `first`.
  std::int64_t first_week(std::int64_t first) const;
  /// The year that the day's week is counted in.
  std::int64_t week_year(std::int64_t day) const;
  int week_of_year(std::int64_t day) const;
  /// 0 for the days before week 1.
  int week_of_month(std::int64_t day) const;
};
inline constexpr WeekRules iso_weeks{2, 4};

/// Immutable, cheap to copy and safe to share between threads. Before 1900 a zone has its present standard offset.
class TimeZone {
 public:
  /// The instants from `begin` to `last`, in which the offset stays the same.
  struct Period {
    std::int64_t begin;
    std::int64_t last;
    std::int32_t offset;  ///< Milliseconds, `saving` included.
    std::int32_t saving;  ///< Not 0 in daylight saving time.
  };

  /// Takes "Europe/Paris", "GMT+05:30" and Java's three-letter ids. An unknown id means GMT, as in Java.
  explicit TimeZone(std::string_view id = "UTC");
  /// Empty for an unknown id.
  static std::optional<TimeZone> find(std::string_view id);
  /// The id of the machine's zone, from TZ or /etc/localtime.
  static std::string system_id();

  const std::string& id() const;
  /// Of standard time as it is kept today: the offset in milliseconds, and the time zone database's name, such as
  /// "CET".
  std::int32_t standard_offset() const;
  const std::string& abbreviation() const;
  Period period_at(std::int64_t instant) const;
  /// The period whose offset turns the wall time into an instant: the later for a time that occurs twice, the earlier
  /// for one that the clocks skipped.
  Period period_at_wall(std::int64_t wall) const;

 private:
  struct Rules;
  explicit TimeZone(std::shared_ptr<const Rules> rules) : rules_(std::move(rules)) {}
  std::shared_ptr<const Rules> rules_;
};

/// Converts between instants and wall times, remembering the last period. Make one for each loop; the zone outlives it.
class WallClock {
 public:
  explicit WallClock(const TimeZone& zone) : zone_(zone) {}

  const TimeZone::Period& period(std::int64_t instant) {
    if (instant < period_.begin || instant > period_.last) period_ = zone_.period_at(instant);
    return period_;
  }
  std::int64_t wall(std::int64_t instant) { return shifted(instant, period(instant).offset); }
  std::int64_t day(std::int64_t instant) { return floor_div(wall(instant), millis_per_day); }
  /// A time that occurs twice is standard time; a skipped one moves on by the gap, so `wall` does not give it back.
  std::int64_t instant(std::int64_t wall) {
    if (wall <= period_.begin + millis_per_day || wall >= period_.last - millis_per_day) {
      period_ = zone_.period_at_wall(wall);
    }
    return shifted(wall, -period_.offset);
  }

 private:
  /// Wraps round at the ends of time, as Java does.
  static std::int64_t shifted(std::int64_t time, std::int32_t by) {
    return static_cast<std::int64_t>(Int128{time} + by);
  }

  const TimeZone& zone_;
  TimeZone::Period period_{1, 0, 0, 0};
};

}
