#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "samovar/column.h"
#include "value/date_pattern.h"

namespace samovar {

/// The fast path behind DateMask, for masks whose every character has a fixed place, such as yyyy-MM-dd HH:mm:ss. It
/// handles well-formed dates of the years 1583 to 9999, and leaves all else to DatePattern.
class FixedDate {
 public:
  /// Empty unless the tokens have such a layout. `nanos` is as for DatePattern.
  static std::optional<FixedDate> of(const std::vector<DateToken>& tokens, bool nanos);

  /// Fills the cell of each text that it can read, and adds the other rows to `left`.
  template <class Cell>
  void parse(std::span<const Text> texts, const TimeZone& zone, std::span<Cell> cells,
             std::vector<std::uint32_t>& left) const;
  /// Empty if a value is out of range.
  template <class Cell>
  std::optional<Column> format(const Column& values, const TimeZone& zone) const;

 private:
  enum Field : std::size_t { Year, Month, Day, Hour, Minute, Second, Fraction, FieldCount };
  static constexpr std::size_t most_width = 32;
  /// The place of a field that the mask lacks. Past the text, the digits read as 0.
  static constexpr std::size_t absent = most_width;
  using Digits = std::array<std::uint8_t, most_width + 8>;

  bool has(Field field) const { return places_[field] != absent; }
  bool read_digits(const Text& text, Digits& digits) const;
  void write(std::int64_t wall, std::uint32_t nanos, char* out) const;

  std::size_t width_ = 0;
  std::array<std::size_t, FieldCount> places_{absent, absent, absent, absent, absent, absent, absent};
  std::size_t fraction_digits_ = 0;
  std::uint32_t fraction_unit_ = 1'000'000'000;  ///< The nanoseconds in the fraction's last place.
  std::array<char, most_width> blank_{};         ///< The text with 0 for every digit.
  /// For each place, 127 less the most by which its byte may differ from the blank's.
  std::array<std::uint8_t, most_width> slack_{};
};

}
