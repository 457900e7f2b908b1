#include <cmath>
#include <limits>

#include "samovar/error.h"
#include "value/digits.h"
#include "value/number_pattern.h"

namespace samovar {
namespace {

/// What a text spells: digits * 10^exponent, before the mask's multiplier.
struct Reading {
  std::string digits;
  std::int64_t exponent = 0;
  bool negative = false;
  bool infinite = false;
  bool misgrouped = false;
};

/// Which signs the affixes read so far leave open.
struct Signs {
  bool positive = true;
  bool negative = true;

  /// The longer of the matching affixes wins.
  void take_affix(std::string_view& text, std::string_view if_positive, std::string_view if_negative) {
    positive = positive && text.starts_with(if_positive);
    negative = negative && text.starts_with(if_negative);
    if (positive && negative) {
      positive = if_positive.size() >= if_negative.size();
      negative = if_negative.size() >= if_positive.size();
    }
    if (positive || negative) text.remove_prefix(positive ? if_positive.size() : if_negative.size());
  }
};

/// False if a grouping symbol stands before less or more than whole groups (safer-parse-misplaced-grouping).
bool read_whole_part(const NumberPattern& pattern, std::string_view& text, std::string& digits) {
  take_digits(text, digits);
  if (pattern.group_size == 0) return true;
  int group = 0;
  for (std::string_view after = text; !text.starts_with(pattern.decimal) && take(after, pattern.grouping);) {
    const int next = take_digits(after, digits);
    if (next == 0) break;
    if (group % pattern.group_size != 0 && group != pattern.outer_group_size) return false;
    text = after;
    group = next;
  }
  return group % pattern.group_size == 0;
}

bool read_digits(const NumberPattern& pattern, std::string_view& text, Reading& reading) {
  reading.misgrouped = !read_whole_part(pattern, text, reading.digits);
  if (take(text, pattern.decimal)) reading.exponent = -take_digits(text, reading.digits);
  if (std::string_view after = text; take(after, "E")) {
    const bool small = take(after, pattern.minus);
    if (const std::optional<std::int64_t> exponent = take_exponent(after)) {
      reading.exponent += small ? -*exponent : *exponent;
      text = after;
    }
  }
  return !reading.digits.empty();
}

std::optional<Reading> read(const NumberPattern& pattern, std::string_view text) {
  Signs signs;
  signs.take_affix(text, pattern.positive.prefix, pattern.negative.prefix);
  Reading reading;
  reading.infinite = take(text, NumberPattern::infinity);
  if (!reading.infinite && !read_digits(pattern, text, reading)) return std::nullopt;
  signs.take_affix(text, pattern.positive.suffix, pattern.negative.suffix);
  if (signs.positive == signs.negative || (!text.empty() && !pattern.lenient)) return std::nullopt;
  reading.negative = signs.negative;
  return reading;
}

double as_double(const NumberPattern& pattern, const Reading& reading) {
  const double size = reading.infinite ? std::numeric_limits<double>::infinity()
                                       : nearest_double(reading.digits, reading.exponent) / pattern.multiplier;
  return reading.negative ? -size : size;
}

std::optional<Decimal> as_decimal(const NumberPattern& pattern, const std::optional<Reading>& reading) {
  if (!reading || reading->infinite) return std::nullopt;
  std::optional<Decimal> value =
      Decimal::parse(fmt::format("{}{}E{}", reading->negative ? "-" : "", reading->digits, reading->exponent));
  if (!value || pattern.multiplier == 1) return value;
  constexpr int most_added_digits = 3;
  if (value->scale() + most_added_digits > Decimal::max_digits) return std::nullopt;
  return value->divide_exactly(Decimal(pattern.multiplier));
}

}

std::optional<Value> parse_number(const NumberPattern& pattern, std::string_view text, Type type) {
  const std::optional<Reading> reading = read(pattern, text);
  if (reading && reading->misgrouped) return std::nullopt;
  if (type == Type::Number) {
    if (text == NumberPattern::not_a_number) return std::numeric_limits<double>::quiet_NaN();
    return reading ? std::optional<Value>(as_double(pattern, *reading)) : std::nullopt;
  }
  const std::optional<Decimal> exact = as_decimal(pattern, reading);
  if (type == Type::Integer) return exact ? exact->to_integer() : std::nullopt;
  // What the mask rejects may still be a plain decimal (parse-bignumber).
  return exact ? exact : Decimal::parse(text);
}

}
