#include "samovar/expr/dates.h"

#include <algorithm>
#include <array>
#include <limits>

#include "samovar/error.h"
#include "samovar/sdk/date_mask.h"

namespace samovar {
namespace {

constexpr std::int64_t farthest = std::numeric_limits<std::int64_t>::max() - 2 * millis_per_day;

/// In milliseconds up to weeks, and in months from there.
std::int64_t length_of(DateUnit unit) {
  constexpr std::array<std::int64_t, 9> lengths{
      1, millis_per_second, millis_per_minute, millis_per_hour, millis_per_day, 7 * millis_per_day, 1, 3, 12};
  return lengths[static_cast<std::size_t>(unit)];
}

std::optional<std::int64_t> in_range(Int128 time) {
  if (time > farthest || time < -farthest) return {};
  return static_cast<std::int64_t>(time);
}

/// `compute` takes a row number, also that of a null.
template <class Compute>
Column for_rows(Type type, const Column& a, const Column& b, Compute compute) {
  ColumnBuilder result(type, a.size());
  const std::span<std::int64_t> cells = result.cells<std::int64_t>();
  for (std::size_t row = 0; row < cells.size(); ++row) cells[row] = compute(row);
  result.inherit_nulls(a);
  if (&a != &b) result.inherit_nulls(b);
  return result.finish();
}

/// `compute` takes the number of a row without nulls, and returns nothing if it has reported an error.
template <class Compute>
Column for_valid_rows(const Column& a, const Column& b, Compute compute) {
  ColumnBuilder result(Type::Date, a.size());
  const std::span<std::int64_t> cells = result.cells<std::int64_t>();
  for (std::size_t row = 0; row < cells.size(); ++row) {
    const std::optional<std::int64_t> date = a.is_null(row) || b.is_null(row) ? std::nullopt : compute(row);
    cells[row] = date.value_or(0);
    if (!date) result.set_null(row);
  }
  return result.finish();
}

/// `compute` takes the two wall times.
template <class Compute>
Column for_spans(const Column& ends, const Column& starts, const TimeZone& zone, Compute compute) {
  WallClock end_clock(zone);
  WallClock start_clock(zone);
  const std::span<const std::int64_t> end = ends.cells<std::int64_t>();
  const std::span<const std::int64_t> start = starts.cells<std::int64_t>();
  return for_rows(Type::Integer, ends, starts,
                  [&](std::size_t row) { return compute(end_clock.wall(end[row]), start_clock.wall(start[row])); });
}

/// How many Mondays to Fridays lie between some fixed Monday and the day, which is not counted.
std::int64_t working_days_before(std::int64_t day) {
  return floor_div(day + 3, 7) * 5 + std::min<std::int64_t>(floor_mod(day + 3, 7), 5);
}

}

Column date_part(const Column& dates, DatePart part, const TimeZone& zone, WeekRules weeks) {
  WallClock clock(zone);
  const std::span<const std::int64_t> cells = dates.cells<std::int64_t>();
  const auto of_day = [&](auto compute) {
    return for_rows(Type::Integer, dates, dates, [&](std::size_t row) { return compute(clock.day(cells[row])); });
  };
  const auto of_time = [&](auto compute) {
    return for_rows(Type::Integer, dates, dates,
                    [&](std::size_t row) { return compute(floor_mod(clock.wall(cells[row]), millis_per_day)); });
  };
  switch (part) {
    case DatePart::Year: return of_day([](std::int64_t day) { return civil_date(day).year_of_era(); });
    case DatePart::Quarter: return of_day([](std::int64_t day) { return (civil_date(day).month + 2) / 3; });
    case DatePart::Month: return of_day([](std::int64_t day) { return civil_date(day).month; });
    case DatePart::DayOfYear:
      return of_day([](std::int64_t day) { return day - day_of(civil_date(day).year, 1, 1) + 1; });
    case DatePart::DayOfMonth: return of_day([](std::int64_t day) { return civil_date(day).day; });
    case DatePart::DayOfWeek: return of_day([](std::int64_t day) { return weekday(day); });
    case DatePart::Week: return of_day([&](std::int64_t day) { return weeks.week_of_year(day); });
    case DatePart::WeekYear: return of_day([&](std::int64_t day) { return weeks.week_year(day); });
    case DatePart::Hour: return of_time([](std::int64_t time) { return time / millis_per_hour; });
    case DatePart::Minute: return of_time([](std::int64_t time) { return time / millis_per_minute % 60; });
    default: return of_time([](std::int64_t time) { return time / millis_per_second % 60; });
  }
}

std::optional<std::int64_t> add_to_date(std::int64_t date, std::int64_t amount, DateUnit unit, WallClock& clock) {
  const Int128 length = Int128{amount} * length_of(unit);
  if (unit >= DateUnit::Month) {
    if (!in_range(length * millis_per_day)) return {};
    const std::int64_t day = plus_months(clock.day(date), static_cast<std::int64_t>(length));
    const auto wall = in_range(Int128{day} * millis_per_day + floor_mod(clock.wall(date), millis_per_day));
    return wall ? std::optional(clock.instant(*wall)) : std::nullopt;
  }
  const std::optional<std::int64_t> elapsed = in_range(date + length);
  if (!elapsed || unit < DateUnit::Day) return elapsed;
  // As Java's Calendar.add: make up for a change of offset, unless that leaves the day.
  const std::int32_t old_offset = clock.period(date).offset;
  const std::int64_t adjusted = *elapsed + (old_offset - clock.period(*elapsed).offset);
  if (adjusted == *elapsed || clock.day(adjusted) != floor_div(*elapsed + old_offset, millis_per_day)) return elapsed;
  return adjusted;
}

Column add_to_dates(const Column& dates, const Column& amounts, DateUnit unit, const TimeZone& zone,
                    const std::string& field, RowErrors& errors) {
  WallClock clock(zone);
  const std::span<const std::int64_t> date = dates.cells<std::int64_t>();
  const std::span<const std::int64_t> amount = amounts.cells<std::int64_t>();
  return for_valid_rows(dates, amounts, [&](std::size_t row) {
    const std::optional<std::int64_t> sum = add_to_date(date[row], amount[row], unit, clock);
    if (!sum)
      errors.add(row, field, fmt::format("field {}: adding {} leaves the range of a Date", quote(field), amount[row]));
    return sum;
  });
}

Column add_time_texts(const Column& dates, const Column& texts, const Column* masks, const Conventions& conventions,
                      const std::string& field, RowErrors& errors) {
  std::string mask;
  std::optional<DateMask> compiled;
  const auto add = [&](std::size_t row) -> std::optional<std::int64_t> {
    const std::int64_t date = dates.cells<std::int64_t>()[row];
    const std::string_view text = texts.cells<Text>()[row].view();
    if (text.empty()) return date;
    std::string_view wanted = masks != nullptr ? masks->cells<Text>()[row].view() : "";
    if (wanted.empty()) wanted = "HH:mm:ss";
    if (wanted != mask) {
      compiled = DateMask(wanted, conventions, "UTC");
      mask = wanted;
    }
    const std::optional<std::int64_t> time = compiled->parse_date(text);
    if (const auto sum = time ? in_range(Int128{date} + *time) : std::nullopt) return sum;
    fail(ErrorKind::Data, "{} is not a time of the form {}", quote(text), quote(mask));
  };
  return for_valid_rows(dates, dates, [&](std::size_t row) -> std::optional<std::int64_t> {
    try {
      return add(row);
    } catch (const Error& error) {
      errors.add(row, field, fmt::format("field {}: {}", quote(field), error.cause()));
      return {};
    }
  });
}

std::int64_t truncate_date(std::int64_t date, DateUnit unit, WallClock& clock, WeekRules weeks) {
  date = std::max(date, 366 * millis_per_day - farthest);
  if (unit < DateUnit::Day) return date - floor_mod(clock.wall(date), length_of(unit));
  std::int64_t day = clock.day(date);
  if (unit == DateUnit::Week) day -= floor_mod(weekday(day) - weeks.first_day, 7);
  if (unit >= DateUnit::Month) {
    const CivilDate civil = civil_date(day);
    day = day_of(civil.year, civil.month - (civil.month - 1) % length_of(unit), 1);
  }
  return clock.instant(day * millis_per_day);
}

Column truncate_dates(const Column& dates, DateUnit unit, const TimeZone& zone, WeekRules weeks) {
  WallClock clock(zone);
  const std::span<const std::int64_t> cells = dates.cells<std::int64_t>();
  return for_rows(Type::Date, dates, dates,
                  [&](std::size_t row) { return truncate_date(cells[row], unit, clock, weeks); });
}

Column date_differences(const Column& ends, const Column& starts, DateUnit unit, const TimeZone& zone) {
  assert(unit < DateUnit::Month);
  return for_spans(ends, starts, zone, [length = length_of(unit)](std::int64_t end, std::int64_t start) {
    return static_cast<std::int64_t>(Int128{end} - start) / length;
  });
}

Column working_days(const Column& ends, const Column& starts, const TimeZone& zone) {
  return for_spans(ends, starts, zone, [](std::int64_t end, std::int64_t start) {
    const std::int64_t first = floor_div(std::min(start, end), millis_per_day);
    const std::uint64_t span =
        static_cast<std::uint64_t>(std::max(start, end)) - static_cast<std::uint64_t>(std::min(start, end));
    const std::int64_t last = first + static_cast<std::int64_t>(span / millis_per_day);
    const std::int64_t count = working_days_before(last + 1) - working_days_before(first);
    return end < start ? -count : count;
  });
}

}
