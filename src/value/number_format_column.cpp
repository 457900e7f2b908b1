#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

#include "samovar/sdk/number_mask.h"
#include "value/digits.h"
#include "value/number_pattern.h"
#include "value/scaled.h"

// The tight loop for masks without exponent or multiplier. It must agree with the general path.
namespace samovar {
namespace {

/// A value with no more fraction digits than the mask shows.
struct Rounded {
  std::uint64_t digits = 0;
  int scale = 0;
  bool negative = false;
};

/// The values of eight digits, the first in the lowest byte.
std::uint64_t split_digits(std::uint32_t number) {
  const std::uint64_t halves = number / 10000 | static_cast<std::uint64_t>(number % 10000) << 32;
  const std::uint64_t hundreds = (halves * 10486) >> 20 & 0x0000007F0000007F;
  const std::uint64_t pairs = hundreds | (halves - hundreds * 100) << 16;
  const std::uint64_t tens = (pairs * 103) >> 10 & 0x000F000F000F000F;
  return tens | (pairs - tens * 10) << 8;
}

/// Writes text of up to eight digits straight into a cell. It may clobber the cell after, so cells are made in order.
class ShortWriter {
 public:
  explicit ShortWriter(const NumberPattern& pattern)
      : min_whole_(pattern.min_whole), min_fraction_(pattern.min_fraction), point_(pattern.decimal[0]) {
    if (!pattern.is_bare() || pattern.always_point || min_whole_ + min_fraction_ > width) return;
    // "#.00" may show no whole digit, which only the general layout knows.
    if (min_whole_ == 0 && min_fraction_ > 0) return;
    min_whole_ = std::max(min_whole_, 1);
    max_whole_ = pattern.group_size > 0 ? pattern.group_size : width;
    max_scale_ = width - min_whole_;
  }

  bool write(Rounded value, Text* cell) const {
    if (value.digits >= ten_to_64[width] || value.scale > max_scale_) return false;
    if (value.scale < min_fraction_) {
      value.digits *= ten_to_64[min_fraction_ - value.scale];
      value.scale = min_fraction_;
      if (value.digits >= ten_to_64[width]) return false;
    }
    const std::uint64_t digits = split_digits(static_cast<std::uint32_t>(value.digits));
    const int point = width - value.scale;
    const int whole = std::max(point - std::countr_zero(digits | std::uint64_t{1} << 63) / 8, min_whole_);
    if (whole > max_whole_) return false;
    const std::uint64_t text = digits | 0x3030303030303030;
    *cell = Text{};
    char* const start = reinterpret_cast<char*>(cell) + sizeof(std::uint32_t);
    *start = '-';
    char* end = start + static_cast<int>(value.negative);
    end = put(end, text << 8 * value.scale >> 8 * (width - whole), whole);
    if (value.scale > 0) {
      const int fraction = std::max(value.scale - std::countl_zero(digits | 1) / 8, min_fraction_);
      if (fraction > 0) {
        const std::uint64_t shown = text >> 8 * point << 8 | static_cast<unsigned char>(point_);
        end = put(end, shown & ~std::uint64_t{0} >> 8 * (width - 1 - fraction), fraction + 1);
      }
    }
    const auto size = static_cast<std::uint32_t>(end - start);
    std::memcpy(static_cast<void*>(cell), &size, sizeof size);
    return true;
  }

 private:
  static constexpr int width = 8;

  static char* put(char* to, std::uint64_t text, int size) {
    std::memcpy(to, &text, sizeof text);
    return to + size;
  }

  int min_whole_;
  int min_fraction_;
  char point_;
  int max_whole_ = 0;
  int max_scale_ = -1;
};

inline bool round_cell(std::int64_t value, int /*places*/, Rounded& rounded) {
  rounded = {static_cast<std::uint64_t>(magnitude(value)), 0, value < 0};
  return true;
}

inline bool round_cell(const DecimalCell& cell, int places, Rounded& rounded) {
  if (!cell.is_inline() || !fits_64(cell.unscaled()) || cell.scale() < 0) return false;
  round_cell(static_cast<std::int64_t>(cell.unscaled()), places, rounded);
  rounded.scale = std::min(cell.scale(), places);
  const int cut = cell.scale() - rounded.scale;
  if (cut >= std::ssize(ten_to_64)) return false;
  if (cut > 0) rounded.digits = divide_magnitudes(rounded.digits, ten_to_64[cut], false, Rounding::HalfEven);
  return true;
}

/// Rounds the exact value of `size`, which gives what Java's rounding of the shortest digits does, up to 15 digits.
inline bool round_to(double size, int places, Rounded& rounded) {
  const double scaled = size * ten_to_double[places];
  if (!(scaled < 1e15)) return false;
  constexpr double no_fraction = 0x1p52;
  double nearest = scaled + no_fraction - no_fraction;
  if (std::abs(scaled - nearest) == 0.5) {
    if (scaled < 1) return false;  // see tie_rule
    const double lost = std::fma(size, ten_to_double[places], -scaled);
    if (lost != 0) nearest = scaled + std::copysign(0.5, lost);
  }
  rounded.digits = static_cast<std::int64_t>(nearest);
  rounded.scale = places;
  return true;
}

/// For a mask with many optional digits, and for large values.
bool round_long(double size, int places, Rounded& rounded) {
  if (places < std::ssize(ten_to_double) && round_to(size, places, rounded)) return true;
  if (!std::isfinite(size)) return false;
  const ShortestDigits shortest = shortest_digits(size);
  const int cut = -shortest.exponent - places;
  if (shortest.exponent > 0 || cut >= std::ssize(ten_to_64) || (cut == 1 && shortest.digits % 10 == 5)) return false;
  rounded.scale = std::min(-shortest.exponent, places);
  rounded.digits = divide_magnitudes(shortest.digits, ten_to_64[std::max(cut, 0)], false, Rounding::HalfEven);
  return true;
}

inline bool round_cell(double value, int places, Rounded& rounded) {
  constexpr int few = 3;
  const double size = std::abs(value);
  rounded.negative = std::signbit(value);
  if (places <= few + 1) return round_to(size, places, rounded) || round_long(size, places, rounded);
  const bool has_few_places =
      round_to(size, few, rounded) &&
      static_cast<double>(static_cast<std::int64_t>(rounded.digits)) / ten_to_double[few] == size;
  return has_few_places || round_long(size, places, rounded);
}

[[gnu::noinline]] Text write_long(const NumberPattern& pattern, Rounded value, std::string& scratch, Arena& arena) {
  std::array<char, ten_to_64.size()> digits{};
  const char* end = std::to_chars(digits.begin(), digits.end(), value.digits).ptr;
  scratch.clear();
  append_fixed(pattern, value.negative, {digits.data(), end}, value.scale, scratch);
  return arena.text(scratch);
}

template <class Cell>
Column format_all(const NumberPattern& pattern, const Column& numbers) {
  const std::span<const Cell> values = numbers.cells<Cell>();
  ColumnBuilder column(Type::String, values.size());
  Text* cells = column.cells<Text>().data();
  const bool fixed = pattern.multiplier == 1 && pattern.min_exponent == 0;
  const int places = pattern.max_fraction;
  const ShortWriter writer(pattern);
  std::string scratch;
  for (std::size_t row = 0; row < values.size(); ++row) {
    Rounded rounded;
    if (fixed && round_cell(values[row], places, rounded)) {
      if (!writer.write(rounded, cells + row)) cells[row] = write_long(pattern, rounded, scratch, column.arena());
    } else if (!numbers.is_null(row)) {
      cells[row] = column.arena().text(format_number(pattern, numbers.value(row)));
    }
  }
  column.inherit_nulls(numbers);
  return column.finish();
}

}

Column NumberMask::format(const Column& numbers) const {
  switch (numbers.type()) {
    case Type::Integer: return format_all<std::int64_t>(*pattern_, numbers);
    case Type::Number: return format_all<double>(*pattern_, numbers);
    default: return format_all<DecimalCell>(*pattern_, numbers);
  }
}

}
