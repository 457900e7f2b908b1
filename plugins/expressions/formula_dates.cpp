#include "formula.h"
#include "samovar/expr/dates.h"
#include "samovar/expr/decimals.h"
#include "samovar/sdk/date_mask.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

using Arguments = FormulaFunction::Arguments;

/// Serial numbers count from 1900-01-01, so they are two below a spreadsheet's (formula-date-functions).
constexpr Whole serial_of_1970 = 25'567;

Function part_of_date(DatePart part, const Conventions& conventions) {
  return {Type::Integer, {Type::Date}, [part, zone = TimeZone(conventions.zone)](const Operands& in) {
            return date_part(in[0], part, zone);
          }};
}

/// How often `months` can be added to `day`, which moves along, without passing `last`. Each sum starts from the one
/// before, so a day that a month lacks stays lost (formula-date-functions).
Whole count_steps(Whole& day, Whole last, int months) {
  constexpr int steps_to_settle = 25;
  Whole count = 0;
  for (; count < steps_to_settle && civil_date(day).day > 28 && plus_months(day, months) <= last; ++count) {
    day = plus_months(day, months);
  }
  const CivilDate from = civil_date(day);
  const CivilDate to = civil_date(last);
  Whole more = ((to.year - from.year) * 12 + to.month - from.month) / months;
  if (plus_months(day, more * months) > last) --more;
  day = plus_months(day, more * months);
  return count + more;
}

Whole difference(Whole first, Whole last, Str unit) {
  if (first > last) return -difference(last, first, unit);
  if (unit == "d") return last - first;
  if (unit == "m") return count_steps(first, last, 1);
  if (unit == "y") return count_steps(first, last, 12);
  if (unit == "ym") return count_steps(first, last, 1) % 12;
  if (unit == "yd") {
    count_steps(first, last, 12);
    return last - first;
  }
  if (unit != "md") fail(ErrorKind::Data, "{} is not one of the units y, m, d, ym, yd and md", quote(unit));
  const CivilDate from = civil_date(first);
  const int days = civil_date(last).day - from.day;
  return days < 0 ? days + days_in_month(from.year, from.month) : days;
}

Whole numbered_weekday(Whole day, Whole style) {
  if (style < 1 || style > 3) fail(ErrorKind::Data, "the type of WEEKDAY is {}, not 1, 2 or 3", style);
  return style == 1 ? weekday(day) : weekday(day - 1) - (style - 2);
}

/// `move` gives a day for a day.
Function on_day(Whole (*move)(Whole), const Conventions& conventions) {
  return lift([move, clock = Clock(conventions)](Instant date) mutable { return clock.at(move(clock.day(date))); });
}

FormulaFunction from_now(const Function& function) {
  return {0, 0, {}, [function](const Arguments& /*none*/) { return function({current_time()}); }};
}

Whole month_end(Whole day) {
  const CivilDate date = civil_date(day);
  return day_of(date.year, date.month + 1, 0);
}

}

Function serial_of_date(const Conventions& conventions) {
  return lift([clock = Clock(conventions)](Instant date) mutable {
    const Decimal days(clock.day(date) + serial_of_1970);
    const Whole millis = floor_mod(clock.wall(date), millis_per_day);
    return millis == 0 ? days
                       : days + trim_fraction(Decimal(millis).divide(Decimal(millis_per_day), 20, Rounding::HalfUp));
  });
}

Function date_of_serial(const Conventions& conventions) {
  return lift([clock = Clock(conventions)](Exact serial) mutable {
    const auto millis = (serial * Decimal(millis_per_day)).with_scale(0, Rounding::HalfUp).to_integer();
    return clock.at(-serial_of_1970, millis.value_or(INT64_MAX));
  });
}

Function date_of_text(const Conventions& conventions) {
  std::vector<DateMask> masks;
  for (const Str day : {"yyyy-MM-dd", "M/d/yy", "yyyy/MM/dd", "MMM d, yyyy"}) {
    for (const Str time : {" HH:mm:ss.SSS", " HH:mm:ss", " HH:mm", "'T'HH:mm:ss.SSS", "'T'HH:mm:ss", ""}) {
      masks.emplace_back(std::string(day).append(time), conventions);
    }
  }
  for (const Str time : {"HH:mm:ss", "HH:mm"}) masks.emplace_back(time, conventions);
  return lift([masks](Str text) {
    for (const DateMask& mask : masks) {
      if (const auto date = mask.parse_date(text)) return Instant{*date};
    }
    fail(ErrorKind::Data, "{} is not a date such as 2024-12-31", quote(text));
  });
}

FormulaFunctions formula_date_functions(const Conventions& conventions) {
  Clock clock(conventions);
  const Function midnight = on_day([](Whole day) { return day; }, conventions);
  const auto time = [clock](Whole hours, Whole minutes, Whole seconds) mutable {
    return clock.at(-serial_of_1970, ((Int128{hours} * 60 + minutes) * 60 + seconds) * millis_per_second);
  };
  const auto last_weekday = [clock](Instant now, Whole style) mutable {
    Whole day = clock.day(now) - 1;
    while (numbered_weekday(day, style == 1 ? 2 : 1) > 5) --day;
    return clock.at(day);
  };
  const auto parse = [&conventions](const Arguments& in) {
    Arguments pattern;
    for (const Expression& part : std::span(in).subspan(1))
      pattern.insert(pattern.end(), {part, Expression::constant(Str("\0", 1))});
    return date_parser(conventions)({in[0], joined(pattern)});
  };
  return {
      {"YEAR", part_of_date(DatePart::Year, conventions)},
      {"MONTH", part_of_date(DatePart::Month, conventions)},
      {"DAY", part_of_date(DatePart::DayOfMonth, conventions)},
      {"HOUR", part_of_date(DatePart::Hour, conventions)},
      {"MINUTE", part_of_date(DatePart::Minute, conventions)},
      {"SECOND", part_of_date(DatePart::Second, conventions)},
      {"WEEKDAY",
       {lift([clock](Instant date, Whole style) mutable { return numbered_weekday(clock.day(date), style); }), {1}}},
      {"DATE", lift([clock](Whole year, Whole month, Whole day) mutable { return clock.at(year, month, day, 0); })},
      {"TIME", lift(time)},
      {"DATEVALUE", midnight},
      {"DATETIMEVALUE", {1, 1, {Type::Date}, [](const Arguments& in) { return in[0]; }}},
      {"TIMEVALUE", lift([clock](Instant date) mutable {
         return clock.at(-serial_of_1970, floor_mod(clock.wall(date), millis_per_day));
       })},
      {"PARSEDATE", {2, 4, {Type::String}, parse}},
      {"MONTHEND", on_day(month_end, conventions)},
      {"DAYS", lift([clock](Instant first, Instant last) mutable { return clock.day(last) - clock.day(first); })},
      {"DATEDIF", lift([clock](Instant first, Instant last, Str unit) mutable {
         return difference(clock.day(first), clock.day(last), lower_ascii(unit));
       })},
      {"NOW", {0, 0, {}, [](const Arguments& /*none*/) { return current_time(); }}},
      {"TODAY", from_now(midnight)},
      {"YESTERDAY", from_now(on_day([](Whole day) { return day - 1; }, conventions))},
      {"PREVWEEKDAY",
       {0,
        1,
        {Type::Integer},
        [last_weekday](const Arguments& in) {
          return lift(last_weekday)({current_time(), in.empty() ? Expression::constant(1) : in[0]});
        }}},
  };
}

}
