#include <algorithm>

#include "natives.h"
#include "samovar/expr/dates.h"
#include "samovar/sdk/date_mask.h"
#include "samovar/sdk/locale.h"

namespace samovar::script {
namespace {

/// The numbers of java.util.Calendar's fields.
enum class Field {
  Era,
  Year,
  Month,
  WeekOfYear,
  WeekOfMonth,
  DayOfMonth,
  DayOfYear,
  DayOfWeek,
  DayOfWeekInMonth,
  HalfDay,
  Hour,
  HourOfDay,
  Minute,
  Second,
  Millisecond,
  ZoneOffset,
  SavingOffset
};

/// Each member takes a zone first; the empty one is the run's.
class Calendar {
 public:
  explicit Calendar(const Conventions& conventions) : conventions_(conventions) {}

  std::int64_t field(const Arguments& in) {
    WallClock clock(zone(in));
    const std::int64_t instant = whole(in, 1);
    const std::int64_t day = clock.day(instant);
    const std::int64_t time = floor_mod(clock.wall(instant), millis_per_day);
    const CivilDate date = civil_date(day);
    switch (static_cast<Field>(in.integer(2))) {
      case Field::Era: return date.year > 0 ? 1 : 0;
      case Field::Year: return date.year_of_era();
      case Field::Month: return date.month - 1;
      case Field::WeekOfYear: return weeks_of(in).week_of_year(day);
      case Field::WeekOfMonth: return weeks_of(in).week_of_month(day);
      case Field::DayOfMonth: return date.day;
      case Field::DayOfYear: return day - day_of(date.year, 1, 1) + 1;
      case Field::DayOfWeek: return weekday(day);
      case Field::DayOfWeekInMonth: return (date.day + 6) / 7;
      case Field::HalfDay: return time / millis_per_hour / 12;
      case Field::Hour: return time / millis_per_hour % 12;
      case Field::HourOfDay: return time / millis_per_hour;
      case Field::Minute: return time / millis_per_minute % 60;
      case Field::Second: return time / millis_per_second % 60;
      case Field::Millisecond: return time % millis_per_second;
      case Field::ZoneOffset: return clock.period(instant).offset - clock.period(instant).saving;
      case Field::SavingOffset: return clock.period(instant).saving;
    }
    fail(ErrorKind::Data, "a calendar has no field {}", in.integer(2));
  }

  std::int64_t make(const Arguments& in) {
    const auto part = [&](std::size_t index) { return static_cast<std::int32_t>(whole(in, index)); };
    const std::int64_t day = day_of(std::clamp(part(1), -max_year, max_year), part(2) + std::int64_t{1}, part(3));
    return WallClock(zone(in)).instant(day * millis_per_day + whole(in, 4));
  }

  std::int64_t add(const Arguments& in) {
    WallClock clock(zone(in));
    if (const auto sum = add_to_date(whole(in, 1), in.integer(2), static_cast<DateUnit>(in.integer(3)), clock)) {
      return *sum;
    }
    fail(ErrorKind::Data, "the date is out of range");
  }

  const DateMask& mask(const Arguments& in) {
    const std::string zone = in.text(0);
    const std::string mask = in.text(2);
    const std::string locale = in.text(3);
    const bool lenient = !in.flag(4);
    return masks_.get(zone + '\n' + locale + (lenient ? "\n+" : "\n-") + mask,
                      [&] { return DateMask(mask, conventions_, zone, locale, lenient); });
  }

  const WeekRules& weeks() {
    if (!weeks_) weeks_ = date_symbols(conventions_).weeks;
    return *weeks_;
  }

  /// Within the numbers that JavaScript holds exactly, so that sums cannot overflow.
  static std::int64_t whole(const Arguments& in, std::size_t index) {
    return std::clamp(in.integer(index), -(std::int64_t{1} << 53), std::int64_t{1} << 53);
  }

 private:
  static constexpr std::int32_t max_year = 300'000;

  /// The locale's, but for what a script has set on its calendar.
  WeekRules weeks_of(const Arguments& in) {
    const auto chosen = [&](std::size_t index, int usual) {
      return in.flag(index) ? static_cast<int>(std::clamp<std::int64_t>(in.integer(index), 1, 7)) : usual;
    };
    return {chosen(3, weeks().first_day), chosen(4, weeks().minimal_days)};
  }

  const TimeZone& zone(const Arguments& in) {
    const std::string id = in.text(0);
    return zones_.get(id, [&] { return TimeZone(id.empty() ? conventions_.zone : id); });
  }

  const Conventions& conventions_;
  Cache<TimeZone> zones_;
  Cache<DateMask> masks_;
  std::optional<WeekRules> weeks_;
};

}

void define_date_natives(Realm& realm, const Conventions& conventions) {
  const auto calendar = std::make_shared<Calendar>(conventions);
  realm.define("dateField", [calendar](const Arguments& in) { return calendar->field(in); });
  realm.define("makeDate", [calendar](const Arguments& in) { return calendar->make(in); });
  realm.define("addToDate", [calendar](const Arguments& in) { return calendar->add(in); });
  realm.define("firstWeekday", [calendar](const Arguments&) { return calendar->weeks().first_day; });
  realm.define("zones", [&conventions](const Arguments&) { return Row{conventions.zone, TimeZone::system_id()}; });
  realm.define("formatDate",
               [calendar](const Arguments& in) { return calendar->mask(in).format(Calendar::whole(in, 1)); });
  realm.define("parseDate", [calendar](const Arguments& in) {
    if (const auto date = calendar->mask(in).parse_date(in.text(1))) return *date;
    fail(ErrorKind::Data, "{} is not a date with the mask {}", quote(in.text(1)), quote(in.text(2)));
  });
}

}
