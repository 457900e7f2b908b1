#include <algorithm>
#include <cmath>

#include "samovar/error.h"
#include "value/digits.h"
#include "value/number_pattern.h"

namespace samovar {
namespace {

/// Digits without zeros at either end, which go on as zeros in both directions.
class Digits {
 public:
  Digits(std::string_view digits, int scale) {
    digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
    if (!digits.empty()) point_ = static_cast<int>(digits.size()) - scale;
    digits_ = digits.substr(0, digits.find_last_not_of('0') + 1);
  }

  int size() const { return static_cast<int>(digits_.size()); }
  /// The index of the first digit of the fraction.
  int point() const { return point_; }
  char operator[](int index) const { return index >= 0 && index < size() ? digits_[index] : '0'; }

 private:
  std::string_view digits_;
  int point_ = 0;
};

void append_scientific(const NumberPattern& pattern, bool negative, const Digits& digits, std::string& out) {
  int whole = pattern.min_whole;
  if (const int step = pattern.max_whole; step > 1 && step > pattern.min_whole) {  // engineering form
    whole = digits.size() == 0 ? 1 : ((digits.point() - 1) % step + step) % step + 1;
  }
  const int exponent = digits.size() == 0 ? 0 : digits.point() - whole;
  const int count = std::max({digits.size(), whole, pattern.min_whole + pattern.min_fraction});
  out += pattern.affixes(negative).prefix;
  for (int i = 0; i < whole; ++i) out += digits[i];
  if (count > whole || pattern.always_point) out += pattern.decimal;
  for (int i = whole; i < count; ++i) out += digits[i];
  out += fmt::format("E{}{:0{}}{}", exponent < 0 ? pattern.minus : "", std::abs(exponent), pattern.min_exponent,
                     pattern.affixes(negative).suffix);
}

std::string format_magnitude(const NumberPattern& pattern, bool negative, const Decimal& size, Rounding rounding) {
  const bool fixed = pattern.min_exponent == 0;
  const Decimal rounded = fixed ? size.with_scale(std::min(size.scale(), pattern.max_fraction), rounding)
                                : size.with_precision(pattern.max_whole + pattern.max_fraction, rounding);
  const std::string digits = rounded.digits();
  std::string text;
  if (fixed) {
    append_fixed(pattern, negative, digits, rounded.scale(), text);
  } else {
    append_scientific(pattern, negative, Digits(digits, rounded.scale()), text);
  }
  return text;
}

/// Java rounds the shortest digits, but settles a tie among them by the exact binary value.
Rounding tie_rule(const NumberPattern& pattern, double size, const ShortestDigits& shortest) {
  const bool keeps_all_digits = pattern.min_exponent == 0 && -shortest.exponent <= pattern.max_fraction;
  if (shortest.digits % 10 != 5 || keeps_all_digits) return Rounding::HalfEven;
  // It takes the "5.0" of Double.toString's 5.0E-4 for less than a half, except in its shortcut for "#,##0.###".
  const bool shortcut = pattern.group_size == 3 && pattern.min_fraction == 0 && pattern.max_fraction == 3;
  if (shortest.digits == 5 && size < 1e-3 && pattern.min_exponent == 0 && !shortcut) return Rounding::HalfDown;
  // And it never takes a whole number for exact.
  if (shortest.exponent >= 0 && size < 0x1p63) return Rounding::HalfUp;
  const auto order =
      Decimal::parse(fmt::format("{:.60e}", size)).value_or(Decimal()) <=> Decimal(shortest.digits, -shortest.exponent);
  if (std::is_eq(order)) return Rounding::HalfEven;
  return std::is_gt(order) ? Rounding::HalfUp : Rounding::HalfDown;
}

std::string format_double(const NumberPattern& pattern, double value) {
  if (std::isnan(value)) return std::string(NumberPattern::not_a_number);
  const bool negative = std::signbit(value);
  const double size = std::abs(value) * pattern.multiplier;
  if (std::isinf(size)) {
    const NumberPattern::Affixes& affixes = pattern.affixes(negative);
    return fmt::format("{}{}{}", affixes.prefix, NumberPattern::infinity, affixes.suffix);
  }
  const ShortestDigits shortest = shortest_digits(size);
  return format_magnitude(pattern, negative, Decimal(shortest.digits, -shortest.exponent),
                          tie_rule(pattern, size, shortest));
}

}

void append_fixed(const NumberPattern& pattern, bool negative, std::string_view unscaled, int scale, std::string& out) {
  const Digits digits(unscaled, scale);
  const int fraction = std::max(digits.size() - digits.point(), pattern.min_fraction);
  const int whole = std::max({digits.point(), pattern.min_whole, fraction == 0 ? 1 : 0});
  const NumberPattern::Affixes& affixes = pattern.affixes(negative);
  if (!affixes.prefix.empty()) out += affixes.prefix;
  for (int left = whole; left > 0; --left) {
    if (pattern.group_size > 0 && left < whole && left % pattern.group_size == 0) out += pattern.grouping;
    out += digits[digits.point() - left];
  }
  if (fraction > 0 || pattern.always_point) out += pattern.decimal;
  for (int i = 0; i < fraction; ++i) out += digits[digits.point() + i];
  if (!affixes.suffix.empty()) out += affixes.suffix;
}

std::string format_number(const NumberPattern& pattern, const Value& number) {
  if (number.type() == Type::Number) return format_double(pattern, number.number());
  const Decimal exact = number.type() == Type::Integer ? Decimal(number.integer()) : number.decimal();
  const bool negative = exact.sign() < 0;
  return format_magnitude(pattern, negative, exact * Decimal(negative ? -pattern.multiplier : pattern.multiplier),
                          Rounding::HalfEven);
}

}
