#include <algorithm>
#include <array>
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

/// The values of the four digits of each number, the first in the lowest byte.
constexpr auto four_digits = [] {
  std::array<std::uint32_t, 10000> table{};
  for (std::uint32_t i = 0; i < table.size(); ++i) {
    table[i] = i / 1000 | i / 100 % 10 << 8 | i / 10 % 10 << 16 | i % 10 << 24;
  }
  return table;
}();

/// A digit in each byte of the word.
template <class Word>
Word split_digits(std::uint64_t number) {
  if constexpr (sizeof(Word) == sizeof(std::uint64_t)) {
    return four_digits[number / 10000] | Word{four_digits[number % 10000]} << 32;
  } else {
    return split_digits<std::uint64_t>(number / ten_to_64[8]) | Word{split_digits<std::uint64_t>(number % ten_to_64[8])}
                                                                    << 64;
  }
}

/// Of a word that is not zero.
int leading_zero_digits(std::uint64_t digits) { return __builtin_ctzll(digits) >> 3; }
int trailing_zero_digits(std::uint64_t digits) { return __builtin_clzll(digits) >> 3; }

int leading_zero_digits(UInt128 digits) {
  const auto first = static_cast<std::uint64_t>(digits);
  return first != 0 ? leading_zero_digits(first) : 8 + leading_zero_digits(static_cast<std::uint64_t>(digits >> 64));
}

int trailing_zero_digits(UInt128 digits) {
  const auto last = static_cast<std::uint64_t>(digits >> 64);
  return last != 0 ? trailing_zero_digits(last) : 8 + trailing_zero_digits(static_cast<std::uint64_t>(digits));
}

/// Lays out, without a loop, a value with no more digits than a word has bytes.
template <class Word>
class WordWriter {
 public:
  static constexpr int width = sizeof(Word);
  /// `write` may fill this many bytes. Those past the text become zero.
  static constexpr std::size_t room = 2 * width + 1;

  explicit WordWriter(const NumberPattern& pattern)
      : min_whole_(std::max(pattern.min_whole, 1)),
        min_fraction_(pattern.min_fraction),
        max_whole_(pattern.group_size > 0 ? pattern.group_size : width),
        point_(pattern.decimal[0]) {
    const bool may_lack_whole_part = pattern.min_whole == 0 && min_fraction_ > 0;
    if (pattern.is_bare() && !pattern.always_point && !may_lack_whole_part && min_whole_ + min_fraction_ <= width) {
      max_scale_ = width - min_whole_;
    }
  }

  /// The size of the text, or 0 if the value or the mask needs another writer.
  [[gnu::always_inline]] std::uint32_t write(Rounded value, char* start) const {
    if (value.scale > max_scale_) return 0;
    const int scale = std::max(value.scale, min_fraction_);
    if (value.digits >= ten_to_64[width - (scale - value.scale)]) return 0;
    const Word digits = split_digits<Word>(value.digits * ten_to_64[scale - value.scale]);
    const int point = width - scale;
    const int whole = std::max(point - leading_zero_digits(digits | Word{1} << 8 * (width - 1)), min_whole_);
    if (whole > max_whole_) return 0;
    const Word text = digits | ~Word{0} / 0xFF * '0';
    *start = '-';
    char* end = put(start + static_cast<int>(value.negative), text << 8 * scale >> 8 * (width - whole), whole);
    if (scale > 0) {
      const int fraction =
          scale == min_fraction_ ? scale : std::max(scale - trailing_zero_digits(digits | 1), min_fraction_);
      const int size = fraction + static_cast<int>(fraction > 0);
      const Word shown = text >> 8 * point << 8 | point_;
      end = put(end, shown & ((Word{1} << 4 * size << 4 * size) - 1), size);
    }
    return static_cast<std::uint32_t>(end - start);
  }

 private:
  static char* put(char* to, Word text, int size) {
    std::memcpy(to, &text, sizeof text);
    return to + size;
  }

  int min_whole_;
  int min_fraction_;
  int max_whole_;
  unsigned char point_;
  int max_scale_ = -1;
};

/// Writes straight into a Text cell, and runs on into the next ones or the buffer's padding, so cells are made in
/// order. Reading back what was just stored in pieces would cost more than all the rest.
template <class Word>
[[gnu::always_inline]] inline bool write_in_cell(const WordWriter<Word>& writer, Rounded value, Text& cell,
                                                 Arena& arena) {
  static_assert(WordWriter<Word>::room < Buffer::padding);
  cell = Text{};
  char* const bytes = reinterpret_cast<char*>(&cell);
  const std::uint32_t size = writer.write(value, bytes + sizeof size);
  std::memcpy(bytes, &size, sizeof size);
  if (sizeof(Word) > Text::inline_capacity && size > Text::inline_capacity)
    cell = arena.text({bytes + sizeof size, size});
  return size > 0;
}

[[gnu::noinline]] Text write_laid_out(const NumberPattern& pattern, Rounded value, std::string& scratch, Arena& arena) {
  std::array<char, ten_to_64.size()> digits{};
  const char* end = std::to_chars(digits.begin(), digits.end(), value.digits).ptr;
  scratch.clear();
  append_fixed(pattern, value.negative, {digits.data(), end}, value.scale, scratch);
  return arena.text(scratch);
}

inline bool round_cell(std::int64_t value, int /*places*/, Rounded& rounded) {
  rounded = {magnitude(value), 0, value < 0};
  return true;
}

[[gnu::always_inline]] inline bool round_cell(const DecimalCell& cell, int places, Rounded& rounded) {
  const SmallDecimal value(cell);
  if (!value.valid) return false;
  round_cell(value.digits, places, rounded);
  rounded.scale = std::min(value.scale, places);
  const int cut = value.scale - rounded.scale;
  if (cut > 0) rounded.digits = divide_magnitudes(rounded.digits, ten_to_64[cut], false, Rounding::HalfEven);
  return true;
}

/// Rounds the exact value of `size`, which gives what Java's rounding of the shortest digits does, up to 15 digits.
[[gnu::always_inline]] inline bool round_to(double size, int places, Rounded& rounded) {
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

[[gnu::always_inline]] inline bool round_fully(double size, int places, Rounded& rounded) {
  if (places < std::ssize(ten_to_double) && round_to(size, places, rounded)) return true;
  if (!std::isfinite(size)) return false;
  const ShortestDigits shortest = shortest_digits(size);
  const int cut = -shortest.exponent - places;
  if (shortest.exponent > 0 || cut >= std::ssize(ten_to_64) || (cut == 1 && shortest.digits % 10 == 5)) return false;
  rounded.scale = std::min(-shortest.exponent, places);
  rounded.digits = divide_magnitudes(shortest.digits, ten_to_64[std::max(cut, 0)], false, Rounding::HalfEven);
  return true;
}

[[gnu::always_inline]] inline bool round_cell(double value, int places, Rounded& rounded) {
  constexpr int few = 3;
  const double size = std::abs(value);
  rounded.negative = std::signbit(value);
  // Under a mask with many optional digits, most values have few, and then fit the short writer.
  const bool has_few_places =
      places > few + 1 && round_to(size, few, rounded) &&
      static_cast<double>(static_cast<std::int64_t>(rounded.digits)) / ten_to_double[few] == size;
  return has_few_places || round_fully(size, places, rounded);
}

template <class Cell>
Column format_all(const NumberPattern& pattern, const Column& numbers) {
  const std::span<const Cell> values = numbers.cells<Cell>();
  ColumnBuilder column(Type::String, values.size());
  Text* cells = column.cells<Text>().data();
  const bool fixed = pattern.multiplier == 1 && pattern.min_exponent == 0;
  const int places = pattern.max_fraction;
  const WordWriter<std::uint64_t> short_writer(pattern);
  const WordWriter<UInt128> long_writer(pattern);
  Arena& arena = column.arena();
  std::string scratch;
  for (std::size_t row = 0; row < values.size(); ++row) {
    Rounded rounded;
    if (fixed && round_cell(values[row], places, rounded)) {
      if (write_in_cell(short_writer, rounded, cells[row], arena)) continue;
      if (write_in_cell(long_writer, rounded, cells[row], arena)) continue;
      cells[row] = write_laid_out(pattern, rounded, scratch, arena);
    } else if (!numbers.is_null(row)) {
      cells[row] = arena.text(format_number(pattern, numbers.value(row)));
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
