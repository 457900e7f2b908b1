#include "value/fixed_date.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <type_traits>

#include "value/gregorian.h"

namespace samovar {
namespace {

constexpr std::uint32_t first_year = 1583;
constexpr std::int64_t first_wall = gregorian::day_of(first_year, 1, 1) * millis_per_day;
constexpr std::int64_t end_wall = gregorian::day_of(10'000, 1, 1) * millis_per_day;

/// By month; there is no day in a month that does not exist.
constexpr std::array<std::uint8_t, 100> most_days{0, 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};

constexpr auto digit_pairs = [] {
  std::array<std::array<char, 2>, 100> pairs{};
  for (std::size_t i = 0; i < pairs.size(); ++i)
    pairs[i] = {static_cast<char>('0' + i / 10), static_cast<char>('0' + i % 10)};
  return pairs;
}();

std::uint64_t word_at(const void* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

bool is_date(std::uint32_t year, std::uint32_t month, std::uint32_t day) {
  const bool leap_day = month * 32 + day == 2 * 32 + 29;
  return year >= first_year && day - 1 < most_days[month] && (!leap_day || gregorian::is_leap(year));
}

}

std::optional<FixedDate> FixedDate::of(const std::vector<DateToken>& tokens, bool nanos) {
  FixedDate layout;
  layout.slack_.fill(127);
  for (const DateToken& token : tokens) {
    const std::size_t start = layout.width_;
    layout.width_ += token.count + token.literal.size();
    if (layout.width_ > most_width || token.literal.find_first_of("0123456789") != std::string::npos) return {};
    token.literal.copy(&layout.blank_[start], token.literal.size());
    if (token.letter == 0) continue;

    const std::size_t field = std::string_view("yMdHmsS").find(token.letter);
    if (field >= FieldCount || layout.places_[field] != absent) return {};
    const bool fits =
        field == Fraction ? token.count >= 3 && token.count <= (nanos ? 9 : 3) : token.count == (field == Year ? 4 : 2);
    if (!fits) return {};
    layout.places_[field] = start;
    std::fill_n(&layout.blank_[start], token.count, '0');
    std::fill_n(&layout.slack_[start], token.count, 127 - 9);
    if (field == Fraction) layout.fraction_digits_ = token.count;
  }
  for (std::size_t i = 0; i < layout.fraction_digits_; ++i) layout.fraction_unit_ /= 10;
  if (layout.width_ == 0) return {};
  return layout;
}

/// Checks eight bytes at a time. The last word overlaps the one before; a shorter text has zeros after it in its cell.
inline bool FixedDate::read_digits(const Text& text, Digits& digits) const {
  if (text.size() != width_) return false;
  const char* bytes = text.data();
  std::uint64_t excess = 0;
  const auto read_word = [&](std::size_t at) {
    const std::uint64_t word = word_at(bytes + at) ^ word_at(&blank_[at]);
    excess |= word | (word + word_at(&slack_[at]));
    std::memcpy(&digits[at], &word, sizeof word);
  };
  read_word(0);
  if (width_ > 8) read_word(width_ - 8);
  if (width_ > 16) read_word(8);
  if (width_ > 24) read_word(16);
  return (excess & 0x8080'8080'8080'8080) == 0;
}

template <class Cell>
[[gnu::flatten]] void FixedDate::parse(std::span<const Text> texts, const TimeZone& zone, std::span<Cell> cells,
                                       std::vector<std::uint32_t>& left) const {
  const FixedDate layout = *this;  // a copy cannot alias the cells
  const std::uint32_t default_year = has(Year) ? 0 : 1970;
  const std::uint32_t default_month = has(Month) ? 0 : 1;
  const std::uint32_t default_day = has(Day) ? 0 : 1;
  const bool has_time = has(Hour) || has(Minute) || has(Second);
  WallClock clock(zone);
  Digits digits{};
  const auto pair = [&](Field field, std::size_t skipped = 0) {
    const std::uint8_t* at = &digits[layout.places_[field] + skipped];
    return at[0] * 10U + at[1];
  };
  const auto read = [&](const Text& text, Cell& cell) {
    if (!layout.read_digits(text, digits)) return false;
    const std::uint32_t year = default_year + pair(Year) * 100 + pair(Year, 2);
    const std::uint32_t month = default_month + pair(Month);
    const std::uint32_t day = default_day + pair(Day);
    if (!is_date(year, month, day)) return false;
    std::int64_t wall = gregorian::day_of(year, month, day) * millis_per_day;
    if (has_time) {
      if (pair(Hour) > 23 || pair(Minute) > 59 || pair(Second) > 59) return false;
      wall += (pair(Hour) * 3600 + pair(Minute) * 60 + pair(Second)) * millis_per_second;
    }
    std::uint32_t fraction = 0;
    for (std::size_t i = 0; i < layout.fraction_digits_; ++i)
      fraction = fraction * 10 + digits[layout.places_[Fraction] + i];
    const std::int64_t instant = clock.instant(wall);
    if constexpr (std::is_same_v<Cell, Timestamp>) {
      cell = {instant / millis_per_second, std::int64_t{fraction} * layout.fraction_unit_};
    } else {
      cell = instant + fraction;
    }
    return clock.wall(instant) == wall;
  };
  for (std::uint32_t row = 0; row < texts.size(); ++row) {
    if (!read(texts[row], cells[row])) left.push_back(std::uint32_t{row});
  }
}

inline void FixedDate::write(std::int64_t wall, std::uint32_t nanos, char* out) const {
  const auto put = [&](Field field, std::size_t number, std::size_t skipped = 0) {
    if (has(field)) std::memcpy(out + places_[field] + skipped, &digit_pairs[number], 2);
  };
  std::memcpy(out, blank_.data(), most_width);
  const auto elapsed = static_cast<std::uint64_t>(wall - first_wall);
  const CivilDate date =
      gregorian::date_of(static_cast<std::int32_t>(elapsed / millis_per_day) + gregorian::day_of(first_year, 1, 1));
  put(Year, static_cast<std::uint32_t>(date.year) / 100);
  put(Year, static_cast<std::uint32_t>(date.year) % 100, 2);
  put(Month, static_cast<std::size_t>(date.month));
  put(Day, static_cast<std::size_t>(date.day));
  const std::uint32_t seconds = static_cast<std::uint32_t>(elapsed % millis_per_day) / 1000;
  put(Hour, seconds / 3600);
  put(Minute, seconds / 60 % 60);
  put(Second, seconds % 60);
  if (!has(Fraction)) return;
  std::uint32_t fraction = fraction_digits_ == 3 ? nanos / 1'000'000 : nanos / fraction_unit_;
  for (char* digit = out + places_[Fraction] + fraction_digits_; fraction != 0; fraction /= 10) {
    *--digit = static_cast<char>('0' + fraction % 10);
  }
}

template <class Cell>
[[gnu::flatten]] std::optional<Column> FixedDate::format(const Column& values, const TimeZone& zone) const {
  const FixedDate layout = *this;  // a copy cannot alias the bytes
  const std::span<const Cell> cells = values.cells<Cell>();
  static_assert(most_width <= Buffer::padding);
  const Buffer bytes(cells.size() * width_);
  WallClock clock(zone);
  char* out = bytes.data();
  for (const Cell& cell : cells) {
    std::int64_t wall = 0;
    std::int64_t nanos = 0;
    if constexpr (std::is_same_v<Cell, Timestamp>) {
      wall = clock.wall(millis_of(cell));
      nanos = cell.nanos;
    } else {
      wall = clock.wall(cell);
      if (layout.has(Fraction)) nanos = timestamp_of(cell).nanos;
    }
    if (wall < first_wall || wall >= end_wall) return {};
    layout.write(wall, static_cast<std::uint32_t>(nanos), out);
    out += layout.width_;
  }

  // A second pass that builds cells in place, because reading a word that was just written in pieces stalls the
  // processor.
  ColumnBuilder texts(Type::String, cells.size());
  const char* next = bytes.data();
  for (Text& text : texts.cells<Text>()) {
    std::construct_at(&text, std::string_view(next, layout.width_));
    next += layout.width_;
  }
  if (width_ > Text::inline_capacity) texts.arena().pin(bytes);
  texts.inherit_nulls(values);
  return texts.finish();
}

template void FixedDate::parse(std::span<const Text>, const TimeZone&, std::span<std::int64_t>,
                               std::vector<std::uint32_t>&) const;
template void FixedDate::parse(std::span<const Text>, const TimeZone&, std::span<Timestamp>,
                               std::vector<std::uint32_t>&) const;
template std::optional<Column> FixedDate::format<std::int64_t>(const Column&, const TimeZone&) const;
template std::optional<Column> FixedDate::format<Timestamp>(const Column&, const TimeZone&) const;

}
