#include "automation/dates.h"

#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar::automation {

std::optional<Day> make_day(std::int64_t year, std::int64_t month, std::int64_t day) {
  if (year < 1900 || year > 9999 || month < 1 || month > 12) return {};
  if (day < 1 || day > days_in_month(year, static_cast<int>(month))) return {};
  return day_of(year, month, day);
}

std::optional<Day> parse_day(std::string_view text) {
  std::string digits(text);
  if (text.size() == 10 && text[4] == '-' && text[7] == '-') digits.erase(7, 1).erase(4, 1);
  if (digits.size() != 8 || digits.find_first_not_of("0123456789") != std::string::npos) return {};
  const std::int64_t number = *parse_integer(digits);
  return make_day(number / 10'000, number / 100 % 100, number % 100);
}

Day require_day(std::string_view text) {
  const std::optional<Day> day = parse_day(text);
  if (!day) fail(ErrorKind::Invalid, "{} is not a date; expected YYYY-MM-DD", quote(text));
  return *day;
}

std::string iso_date(Day day) {
  if (day == no_day) return {};
  const CivilDate date = civil_date(day);
  return fmt::format("{:04}-{:02}-{:02}", date.year, date.month, date.day);
}

std::string compact_date(Day day) { return iso_date(day).erase(7, 1).erase(4, 1); }

Moment::Moment(std::int64_t at, const TimeZone& zone) : instant(at) {
  const std::int64_t wall = WallClock(zone).wall(at);
  day = floor_div(wall, millis_per_day);
  time_of_day = floor_mod(wall, millis_per_day);
}

std::string Moment::text() const {
  return fmt::format("{} {:02}:{:02}:{:02}", iso_date(day), hour(), minute_of_day() % 60,
                     time_of_day / millis_per_second % 60);
}

}
