#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "samovar/column.h"
#include "samovar/sdk/calendar.h"
#include "samovar/sdk/conventions.h"

/// Kernels on Date columns; convert other types first. Arguments have the same size, and a null argument gives null.
/// `zone` is usually `TimeZone(conventions.zone)`, made once.
namespace SAMOVAR_API samovar {

enum class DatePart { Year, Quarter, Month, DayOfYear, DayOfMonth, DayOfWeek, Week, WeekYear, Hour, Minute, Second };
enum class DateUnit { Millisecond, Second, Minute, Hour, Day, Week, Month, Quarter, Year };

/// An Integer column. January and Sunday are 1. Week and WeekYear follow `weeks`: `iso_weeks`, or the locale's from
/// `date_symbols`.
Column date_part(const Column& dates, DatePart part, const TimeZone& zone, WeekRules weeks = {});

/// Units up to hours are elapsed time; longer ones keep the time on the clock, and a day that the month lacks becomes
/// its last. Empty if the result lies more than 292 million years from now.
std::optional<std::int64_t> add_to_date(std::int64_t date, std::int64_t amount, DateUnit unit, WallClock& clock);
/// `amounts` are Integers. A result out of range is reported under the name `field`.
Column add_to_dates(const Column& dates, const Column& amounts, DateUnit unit, const TimeZone& zone,
                    const std::string& field, RowErrors& errors);

/// Adds the time of day that each text gives under its row's mask. An empty text adds nothing. The mask is HH:mm:ss
/// where it is empty or if `masks` is a null pointer. A text that does not fit is reported under the name `field`.
Column add_time_texts(const Column& dates, const Column& texts, const Column* masks, const Conventions& conventions,
                      const std::string& field, RowErrors& errors);

/// The first instant of the day, week, month and so on that holds the date.
std::int64_t truncate_date(std::int64_t date, DateUnit unit, WallClock& clock, WeekRules weeks = {});
Column truncate_dates(const Column& dates, DateUnit unit, const TimeZone& zone, WeekRules weeks = {});

/// The whole units, up to weeks, by which the clock's reading at `ends` is past that at `starts`, as Integers.
Column date_differences(const Column& ends, const Column& starts, DateUnit unit, const TimeZone& zone);
/// The Mondays to Fridays from `starts` to `ends`, both included; the last counts only if the start's time of day has
/// been reached on it. Negative if the end comes first.
Column working_days(const Column& ends, const Column& starts, const TimeZone& zone);

}
