#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "samovar/sdk/locale.h"

/// The general path behind DateMask: every letter of SimpleDateFormat.
namespace samovar {

/// A run of one pattern letter, or literal text if `letter` is 0.
struct DateToken {
  char letter = 0;
  std::size_t count = 0;
  std::string literal{};
  bool is_number = false;
};

struct DatePattern {
  DatePattern(std::string_view mask, const Conventions& conventions, std::string_view zone_id, std::string_view locale,
              bool is_lenient);

  /// With `nanos`, four or more S are a decimal fraction, as for a Timestamp; else they count milliseconds.
  std::optional<Timestamp> parse(std::string_view text, bool nanos, WallClock& clock) const;
  void format(Timestamp time, bool nanos, WallClock& clock, std::string& out) const;

  const DateSymbols::Names& month_names(const DateToken& token) const;

  std::vector<DateToken> tokens;
  TimeZone zone;
  bool lenient;
  DateSymbols symbols;         ///< The locale's only if a token needs them.
  ZoneNames zone_names;        ///< Likewise.
  std::int64_t century_start;  ///< The instant from which two-digit years count.
  bool month_stands_alone = false;
};

/// A wall time taken apart.
struct DateFields {
  DateFields(std::int64_t wall, WeekRules rules);
  /// The number that a pattern letter stands for; for a name, its position from 0.
  std::int64_t operator[](char letter) const;

  std::int64_t day;
  std::int64_t time;  ///< Milliseconds since midnight.
  CivilDate date;
  WeekRules weeks;
};

/// java.sql.Timestamp.valueOf: "2024-1-5 10:11:12.5". Days and times out of range carry over.
std::optional<Timestamp> parse_jdbc_timestamp(std::string_view text, WallClock& clock);

}
