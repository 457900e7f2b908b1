#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "samovar/sdk/strings.h"
#include "value/date_pattern.h"
#include "value/letter_case.h"
#include "value/zone_names.h"

namespace samovar {
namespace {

/// A text being read from the left. What does not fit clears `ok`.
struct Scanner {
  std::string_view rest;
  bool ok = true;

  bool at_digit() const { return !rest.empty() && rest[0] >= '0' && rest[0] <= '9'; }
  bool accept(std::string_view text) {
    const bool found = text.size() == 1 ? rest.starts_with(text[0]) : rest.starts_with(text);
    if (found) rest.remove_prefix(text.size());
    return found;
  }
  void expect(std::string_view text) { ok &= accept(text); }
  /// 0 if there is none.
  int sign() {
    if (accept("+")) return 1;
    return accept("-") ? -1 : 0;
  }

  std::int64_t digits(std::size_t least, std::size_t most = std::string_view::npos) {
    std::int64_t number = 0;
    std::size_t count = 0;
    for (; ok && count < most && at_digit(); ++count, rest.remove_prefix(1)) {
      number = number * 10 + (rest[0] - '0');
      ok = number <= std::numeric_limits<std::int32_t>::max();
    }
    ok &= count >= least;
    return number;
  }

  /// Up to `most` decimal places, as nanoseconds.
  std::int64_t fraction(std::size_t most) {
    const std::size_t before = rest.size();
    std::int64_t nanos = digits(1, std::min<std::size_t>(most, 9));
    for (std::size_t place = before - rest.size(); place < 9; ++place) nanos *= 10;
    while (before - rest.size() < most && accept("0")) {
    }
    return nanos;
  }

  /// The position in its list of the longest name that comes next, in any case.
  std::int64_t name(std::initializer_list<const DateSymbols::Names*> lists) {
    std::size_t longest = 0;
    std::size_t position = 0;
    for (const DateSymbols::Names* names : lists) {
      for (std::size_t i = 0; i < names->size(); ++i) {
        const std::size_t size = match_ignoring_case(rest, (*names)[i]);
        if (size <= longest) continue;
        longest = size;
        position = i;
      }
    }
    ok &= longest > 0;
    rest.remove_prefix(longest);
    return static_cast<std::int64_t>(position);
  }

  std::int64_t offset(int sign, std::size_t least_hour_digits, std::string_view separator, bool has_minutes = true) {
    const std::int64_t hours = digits(least_hour_digits, 2);
    if (has_minutes) expect(separator);
    const std::int64_t minutes = has_minutes ? digits(2, 2) : 0;
    ok &= sign != 0 && hours < 24 && minutes < 60;
    return sign * (hours * millis_per_hour + minutes * millis_per_minute);
  }
};

/// The fields that a text gave, by pattern letter. Where they overlap, those read later win, as in Java's Calendar.
class Given {
 public:
  void set(char letter, std::int64_t value) {
    values_[index(letter)] = static_cast<std::int32_t>(value);
    order_[index(letter)] = ++count_;
    letters_ |= bit(letter);
  }
  void unset(char letter) { letters_ &= ~bit(letter); }
  /// 0 for a field that was not given.
  int order(char letter) const { return (letters_ & bit(letter)) != 0 ? order_[index(letter)] : 0; }
  /// Of the later field, but 0 unless both were given.
  int order(char a, char b) const { return order(a) == 0 || order(b) == 0 ? 0 : std::max(order(a), order(b)); }
  std::int64_t get(char letter, std::int64_t fallback) const {
    return order(letter) != 0 ? values_[index(letter)] : fallback;
  }

  bool agrees_with(const DateFields& fields) const {
    for (std::uint64_t left = letters_ & ~bit('Y'); left != 0; left &= left - 1) {
      const int place = std::countr_zero(left);
      if (values_[place] != fields[static_cast<char>('A' + place)]) return false;
    }
    return true;
  }

 private:
  static std::size_t index(char letter) { return static_cast<std::size_t>(letter - 'A'); }
  static std::uint64_t bit(char letter) { return std::uint64_t{1} << index(letter); }

  std::array<std::int32_t, 'z' - 'A' + 1> values_;
  std::array<std::uint16_t, 'z' - 'A' + 1> order_;
  std::uint64_t letters_ = 0;  ///< Those that were given; the others' entries are unset.
  std::uint16_t count_ = 0;
};

/// The letter of the field that picks the day: d, D, w, W or F.
char deciding_day_field(const Given& given) {
  const int date = given.order('d');
  int month_week = given.order('W', 'E');
  int nth_weekday = given.order('F', 'E');
  int best = std::max({date, month_week, nth_weekday, given.order('D'), given.order('w', 'E')});
  if (best == 0) {
    month_week = given.order('W');
    nth_weekday = std::max(given.order('F'), given.order('E'));
    best = std::max({month_week, nth_weekday, given.order('w')});
  }
  if (best == date) return 'd';
  if (best == month_week && given.order('W') >= given.order('w')) return 'W';
  if (best == nth_weekday && given.order('F') >= given.order('w')) return 'F';
  return best == given.order('D') ? 'D' : 'w';
}

class DateReader {
 public:
  DateReader(const DatePattern& pattern, std::string_view text, WallClock& clock)
      : pattern_(pattern), in_{text}, clock_(clock) {}

  std::optional<Timestamp> read(bool nanos) {
    const std::vector<DateToken>& tokens = pattern_.tokens;
    for (std::size_t i = 0; i < tokens.size() && in_.ok; ++i) {
      const bool abuts = i + 1 < tokens.size() && tokens[i + 1].is_number;
      if (nanos && tokens[i].letter == 'S' && tokens[i].count > 3) {
        fraction_ = in_.fraction(tokens[i].count);
        in_.ok &= abuts || !in_.at_digit();
      } else {
        read_token(tokens[i], abuts);
      }
    }
    if (!in_.ok) return {};
    // A week year makes month and day count for nothing (parse-date-names-and-weeks).
    for (const char letter : given_.order('Y') > given_.order('y') ? std::string_view("yMd") : "Y")
      given_.unset(letter);

    std::optional<std::int64_t> instant = resolve();
    if (instant && short_year_ != 0 && *instant < pattern_.century_start) {
      given_.set(short_year_, given_.get(short_year_, 0) + 100);
      instant = resolve();
    }
    if (!instant) return {};
    Timestamp time = timestamp_of(*instant);
    time.nanos = fraction_.value_or(time.nanos);
    return time;
  }

 private:
  void read_token(const DateToken& token, bool abuts) {
    if (token.letter == 0) return in_.expect(token.literal);
    const bool is_zone = token.letter == 'z' || token.letter == 'Z' || token.letter == 'X';
    if (is_zone) named_zone_.reset();
    std::size_t blanks = 0;
    while ((is_zone || token.is_number) && (in_.accept(" ") || in_.accept("\t"))) ++blanks;
    if (token.is_number) {
      // The blanks count towards the width of a number that abuts the next.
      in_.ok &= !abuts || (blanks < token.count && in_.rest.size() >= token.count - blanks);
      return read_number(token, abuts ? token.count - blanks : std::string_view::npos);
    }
    const DateSymbols& symbols = pattern_.symbols;
    switch (token.letter) {
      case 'G': return given_.set('G', in_.name({&symbols.eras}));
      case 'a': return given_.set('a', in_.name({&symbols.half_days}));
      case 'E': return given_.set('E', in_.name({&symbols.weekdays, &symbols.short_weekdays}));
      case 'X':
        offset_ = in_.accept("Z") ? 0 : in_.offset(in_.sign(), 2, token.count == 3 ? ":" : "", token.count > 1);
        return;
      case 'z':
      case 'Z': return read_zone();
      default:
        given_.set('M', 1 + in_.name({&symbols.months, &symbols.short_months, &symbols.standalone_months,
                                      &symbols.short_standalone_months}));
    }
  }

  void read_number(const DateToken& token, std::size_t width) {
    const std::size_t before = in_.rest.size();
    const bool negative = in_.accept("-");
    const std::int64_t number = negative ? -in_.digits(1, width - 1) : in_.digits(1, width);
    const auto from_one_to = [&](std::int64_t last) {
      in_.ok &= pattern_.lenient || (number >= 1 && number <= last);
      return number == last ? 0 : number;
    };
    switch (token.letter) {
      case 'L': return given_.set('M', number);
      case 'k': return given_.set('H', from_one_to(24));
      case 'h': return given_.set('K', from_one_to(12));
      case 'u': return given_.set('E', from_one_to(7));
      case 'y':
      case 'Y':
        if (token.count <= 2 && !negative && before - in_.rest.size() == 2) return set_short_year(token.letter, number);
        [[fallthrough]];
      default: given_.set(token.letter, number);
    }
  }

  void set_short_year(char letter, std::int64_t digits) {
    const std::int64_t first = civil_date(floor_div(pattern_.century_start, millis_per_day)).year;
    const std::int64_t year = first + floor_mod(digits - first, 100);
    given_.set(letter, year);
    if (year == first) short_year_ = letter;
  }

  void read_zone() {
    if (const int sign = in_.sign()) {
      offset_ = in_.offset(sign, 2, "");
    } else if (equals_ignoring_case(in_.rest.substr(0, 3), "GMT")) {
      in_.rest.remove_prefix(3);
      const int after = in_.sign();
      offset_ = after == 0 ? 0 : in_.offset(after, 1, ":");
    } else {
      named_zone_ = read_zone_name(in_.rest, pattern_.zone, pattern_.zone_names);
      in_.ok &= named_zone_.has_value();
    }
  }

  std::int64_t day() const {
    const WeekRules& weeks = pattern_.symbols.weeks;
    const std::int64_t day_of_week = given_.get('E', weeks.first_day - 1) + 1;
    const auto in_week = [&](std::int64_t first, char letter) {
      return weeks.first_week(first) + 7 * (given_.get(letter, 1) - 1) + floor_mod(day_of_week - weeks.first_day, 7);
    };
    if (given_.order('Y') != 0) return in_week(day_of(given_.get('Y', 0), 1, 1), 'w');

    const std::int64_t year = given_.get('G', 1) == 1 ? given_.get('y', 1970) : 1 - given_.get('y', 1970);
    const std::int64_t month = given_.get('M', 1);
    switch (deciding_day_field(given_)) {
      case 'd': return day_of(year, month, given_.get('d', 1));
      case 'D': return day_of(year, 1, 1) + given_.get('D', 1) - 1;
      case 'w': return in_week(day_of(year, 1, 1), 'w');
      case 'W': return in_week(day_of(year, month, 1), 'W');
      default: {
        const std::int64_t nth = given_.get('F', 1);
        const std::int64_t first =
            nth < 0 ? day_of(year, month + 1, 1) + 7 * nth : day_of(year, month, 1) + 7 * (nth - 1);
        return first + floor_mod(day_of_week - weekday(first), 7);
      }
    }
  }

  /// Empty if the text gave no zone.
  std::optional<std::int64_t> offset_at(std::int64_t wall) const {
    if (!named_zone_) return offset_;
    const std::int64_t saving = named_zone_->saving ? millis_per_hour : 0;
    if (!named_zone_->is_own) return named_zone_->standard_offset + saving;
    const TimeZone::Period period = pattern_.zone.period_at_wall(wall);
    return period.offset - period.saving + saving;
  }

  std::optional<std::int64_t> resolve() const {
    const bool whole_day = given_.order('H') > given_.order('K', 'a');
    const std::int64_t hour = whole_day ? given_.get('H', 0) : given_.get('K', 0) + 12 * given_.get('a', 0);
    const Int128 exact = Int128{day()} * millis_per_day + hour * millis_per_hour +
                         given_.get('m', 0) * millis_per_minute + given_.get('s', 0) * millis_per_second +
                         given_.get('S', 0);
    constexpr std::int64_t limit = std::numeric_limits<std::int64_t>::max() - millis_per_day;
    if (exact > limit || exact < -limit) return {};
    const auto wall = static_cast<std::int64_t>(exact);
    const std::optional<std::int64_t> offset = offset_at(wall);
    if (offset && !pattern_.lenient && (*offset < -13 * millis_per_hour || *offset > 14 * millis_per_hour)) return {};
    const std::int64_t instant = offset ? wall - *offset : clock_.instant(wall);
    if (pattern_.lenient || given_.agrees_with({offset ? wall : clock_.wall(instant), pattern_.symbols.weeks})) {
      return instant;
    }
    return {};
  }

  const DatePattern& pattern_;
  Scanner in_;
  WallClock& clock_;
  Given given_;
  std::optional<std::int64_t> offset_;
  std::optional<NamedZone> named_zone_;
  std::optional<std::int64_t> fraction_;
  char short_year_ = 0;  ///< The letter of a two-digit year that could lie at either end of the century.
};

}

[[gnu::flatten]] std::optional<Timestamp> DatePattern::parse(std::string_view text, bool nanos,
                                                             WallClock& clock) const {
  return DateReader(*this, text, clock).read(nanos);
}

std::optional<Timestamp> parse_jdbc_timestamp(std::string_view text, WallClock& clock) {
  Scanner in{strip(text)};
  const auto number_before = [&](std::string_view separator, std::size_t least, std::size_t most) {
    const std::int64_t number = in.digits(least, most);
    in.expect(separator);
    return number;
  };
  const std::int64_t year = number_before("-", 4, 4);
  const std::int64_t month = number_before("-", 1, 2);
  const std::int64_t day = number_before(" ", 1, 2);
  std::int64_t time = number_before(":", 1, 9) * millis_per_hour;
  time += number_before(":", 1, 9) * millis_per_minute;
  time += in.digits(1) * millis_per_second;
  const std::int64_t nanos = in.accept(".") ? in.fraction(9) : 0;
  if (!in.ok || !in.rest.empty() || month < 1 || month > 12 || day < 1 || day > 31) return {};
  return Timestamp{timestamp_of(clock.instant(day_of(year, month, day) * millis_per_day + time)).seconds, nanos};
}

}
