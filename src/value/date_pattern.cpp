#include "value/date_pattern.h"

#include <algorithm>
#include <charconv>

#include "samovar/error.h"
#include "value/zone_names.h"

namespace samovar {
namespace {

bool is_one_of(char letter, std::string_view letters) { return letters.find(letter) != std::string_view::npos; }

void add_literal(std::vector<DateToken>& tokens, char byte) {
  if (tokens.empty() || tokens.back().letter != 0) tokens.emplace_back();
  tokens.back().literal += byte;
}

/// The run of letters that `rest` starts with.
DateToken field_token(std::string_view rest, std::string_view mask) {
  DateToken token{rest[0], std::min(rest.find_first_not_of(rest[0]), rest.size())};
  if (!is_one_of(token.letter, "GyMdkHmsSEDFwWahKzZYuXL") || (token.letter == 'X' && token.count > 3)) {
    fail(ErrorKind::Invalid, "the date mask {} has the unknown field {}; put plain letters in single quotes",
         quote(mask), quote(rest.substr(0, token.count)));
  }
  token.is_number = is_one_of(token.letter, "ML") ? token.count < 3 : !is_one_of(token.letter, "GEazZX");
  return token;
}

std::vector<DateToken> tokenize(std::string_view mask) {
  std::vector<DateToken> tokens;
  bool quoted = false;
  for (std::string_view rest = mask; !rest.empty();) {
    const char byte = rest[0];
    std::size_t used = 1;
    if (rest.starts_with("''")) {
      add_literal(tokens, byte);
      used = 2;
    } else if (byte == '\'') {
      quoted = !quoted;
    } else if (quoted || (byte | 0x20) < 'a' || (byte | 0x20) > 'z') {
      add_literal(tokens, byte);
    } else {
      used = tokens.emplace_back(field_token(rest, mask)).count;
    }
    rest.remove_prefix(used);
  }
  if (quoted) fail(ErrorKind::Invalid, "the date mask {} has a quote that is not closed", quote(mask));
  return tokens;
}

void append_number(std::string& out, std::int64_t number, std::size_t width) {
  char digits[20];
  const auto size = static_cast<std::size_t>(std::to_chars(digits, std::end(digits), std::abs(number)).ptr - digits);
  if (number < 0) out += '-';
  if (size < width) out.append(width - size, '0');
  out.append(digits, size);
}

/// "+05", "+0530" or "+05:30" for the styles 1 to 3.
void append_offset(std::string& out, std::int32_t offset, std::size_t style) {
  const std::int64_t minutes = std::abs(offset) / millis_per_minute;
  out += offset < 0 ? '-' : '+';
  append_number(out, minutes / 60, 2);
  if (style == 3) out += ':';
  if (style > 1) append_number(out, minutes % 60, 2);
}

void append_zone(std::string& out, const DateToken& token, const TimeZone::Period& period, const ZoneNames& names) {
  if (token.letter == 'z') {
    const std::string& name = (token.count < 4 ? names.short_names : names.long_names)[period.saving != 0 ? 1 : 0];
    out += name.empty() ? "GMT" : name;
    if (name.empty()) append_offset(out, period.offset, 3);
  } else if (token.letter == 'X' && period.offset == 0) {
    out += 'Z';
  } else {
    append_offset(out, period.offset, token.letter == 'Z' ? 2 : token.count);
  }
}

void append_fraction(std::string& out, std::int64_t nanos, std::size_t digits) {
  const std::size_t start = out.size();
  append_number(out, nanos, 9);
  out.resize(start + digits, '0');
}

}

DateFields::DateFields(std::int64_t wall, WeekRules rules)
    : day(floor_div(wall, millis_per_day)),
      time(floor_mod(wall, millis_per_day)),
      date(civil_date(day)),
      weeks(rules) {}

std::int64_t DateFields::operator[](char letter) const {
  const std::int64_t hour = time / millis_per_hour;
  switch (letter) {
    case 'G': return date.year > 0 ? 1 : 0;
    case 'y': return date.year_of_era();
    case 'Y': return weeks.week_year(day);
    case 'M':
    case 'L': return date.month;
    case 'd': return date.day;
    case 'D': return day - day_of(date.year, 1, 1) + 1;
    case 'E': return weekday(day) - 1;
    case 'u': return (weekday(day) + 5) % 7 + 1;
    case 'F': return (date.day + 6) / 7;
    case 'w': return weeks.week_of_year(day);
    case 'W': return weeks.week_of_month(day);
    case 'a': return hour / 12;
    case 'H': return hour;
    case 'k': return (hour + 23) % 24 + 1;
    case 'K': return hour % 12;
    case 'h': return (hour + 11) % 12 + 1;
    case 'm': return time / millis_per_minute % 60;
    case 's': return time / millis_per_second % 60;
    default: return time % millis_per_second;
  }
}

DatePattern::DatePattern(std::string_view mask, const Conventions& conventions, std::string_view zone_id,
                         std::string_view locale, bool is_lenient)
    : tokens(tokenize(mask)), zone(zone_id.empty() ? conventions.zone : zone_id), lenient(is_lenient) {
  std::string letters;
  bool has_names = false;
  for (const DateToken& token : tokens) {
    if (token.letter != 0) letters += token.letter;
    has_names |= is_one_of(token.letter, "GEaYwWFu") || (is_one_of(token.letter, "ML") && !token.is_number);
  }
  month_stands_alone = letters == "M";
  if (has_names) symbols = date_symbols(conventions, locale);
  if (is_one_of('z', letters)) zone_names = names_of(zone, conventions, locale);

  const std::int64_t now = current_millis();
  constexpr std::int64_t months_back = std::int64_t{80} * 12;
  century_start = plus_months(now / millis_per_day, -months_back) * millis_per_day + now % millis_per_day;
}

const DateSymbols::Names& DatePattern::month_names(const DateToken& token) const {
  if (token.letter == 'L' || month_stands_alone) {
    return token.count > 3 ? symbols.standalone_months : symbols.short_standalone_months;
  }
  return token.count > 3 ? symbols.months : symbols.short_months;
}

void DatePattern::format(Timestamp time, bool nanos, WallClock& clock, std::string& out) const {
  const std::int64_t instant = millis_of(time);
  const DateFields fields(clock.wall(instant), symbols.weeks);
  for (const DateToken& token : tokens) {
    const auto position = [&] { return static_cast<std::size_t>(fields[token.letter]); };
    switch (token.letter) {
      case 0: out += token.literal; break;
      case 'G': out += symbols.eras[position()]; break;
      case 'a': out += symbols.half_days[position()]; break;
      case 'E': out += (token.count > 3 ? symbols.weekdays : symbols.short_weekdays)[position()]; break;
      case 'z':
      case 'Z':
      case 'X': append_zone(out, token, clock.period(instant), zone_names); break;
      case 'y':
      case 'Y':
        append_number(out, token.count == 2 ? fields[token.letter] % 100 : fields[token.letter], token.count);
        break;
      default:
        if (token.count > 2 && (token.letter == 'M' || token.letter == 'L')) {
          out += month_names(token)[position() - 1];
        } else if (token.count > 3 && token.letter == 'S' && nanos) {
          append_fraction(out, time.nanos, token.count);
        } else {
          append_number(out, fields[token.letter], token.count);
        }
    }
  }
}

}
