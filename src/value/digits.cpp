#include "value/digits.h"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "samovar/error.h"
#include "samovar/sdk/number_text.h"
#include "value/scaled.h"

namespace samovar {
namespace {

/// The zero of each run of ten decimal digits in the Basic Multilingual Plane, after ASCII's.
constexpr std::array<char32_t, 36> zeros{0x660,  0x6F0,  0x7C0,  0x966,  0x9E6,  0xA66,  0xAE6,  0xB66,  0xBE6,
                                         0xC66,  0xCE6,  0xD66,  0xDE6,  0xE50,  0xED0,  0xF20,  0x1040, 0x1090,
                                         0x17E0, 0x1810, 0x1946, 0x19D0, 0x1A80, 0x1A90, 0x1B50, 0x1BB0, 0x1C40,
                                         0x1C50, 0xA620, 0xA8D0, 0xA900, 0xA9D0, 0xA9F0, 0xAA50, 0xABF0, 0xFF10};

/// Java before 19 writes a double that fits a long with all its digits, but for one from 2^58 and two from 2^61.
ShortestDigits long_digits(double size) {
  const int dropped = static_cast<int>(size >= 0x1p58) + static_cast<int>(size >= 0x1p61);
  ShortestDigits rounded{
      divide_magnitudes(static_cast<std::uint64_t>(size), ten_to_64[dropped], false, Rounding::HalfUp), dropped};
  for (; rounded.digits % 10 == 0; ++rounded.exponent) rounded.digits /= 10;
  return rounded;
}

/// -1 if there is none.
int take_digit(std::string_view& text) {
  if (text.empty()) return -1;
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead >= '0' && lead <= '9') {
    text.remove_prefix(1);
    return lead - '0';
  }
  const std::size_t size = lead < 0xE0 ? 2 : 3;
  if (lead < 0xC0 || lead >= 0xF0 || text.size() < size) return -1;
  char32_t point = lead & (size == 2 ? 0x1F : 0x0F);
  for (std::size_t i = 1; i < size; ++i) point = point << 6 | (text[i] & 0x3F);
  const auto* above = std::upper_bound(zeros.begin(), zeros.end(), point);
  if (above == zeros.begin() || point - above[-1] > 9) return -1;
  text.remove_prefix(size);
  return static_cast<int>(point - above[-1]);
}

}

void fail_integer_range(std::string_view value) {
  fail(ErrorKind::Data, "{} is outside the 64-bit range of an Integer", quote(value));
}

std::int64_t cut_to_integer(double value) {
  if (!(value >= -0x1p63 && value < 0x1p63)) fail_integer_range(java_double_text(value));
  return static_cast<std::int64_t>(value);
}

std::int64_t cut_to_integer(const Decimal& value) {
  const std::optional<std::int64_t> whole = value.to_integer();
  if (!whole) fail_integer_range(value.to_string());
  return *whole;
}

int take_digits(std::string_view& text, std::string& digits) {
  const std::size_t before = digits.size();
  for (int digit = take_digit(text); digit >= 0; digit = take_digit(text)) digits += static_cast<char>('0' + digit);
  return static_cast<int>(digits.size() - before);
}

std::optional<std::int64_t> take_exponent(std::string_view& text) {
  constexpr std::int64_t cap = 1'000'000'000'000;
  std::optional<std::int64_t> value;
  for (int digit = take_digit(text); digit >= 0; digit = take_digit(text)) {
    value = std::min(cap, value.value_or(0) * 10 + digit);
  }
  return value;
}

ShortestDigits shortest_digits(double value) {
  const double size = std::abs(value);
  if (size > 0x1p53 && size < 0x1p63) return long_digits(size);
  if (size == std::numeric_limits<double>::denorm_min()) return {49, -325};  // format-special-numbers
  std::array<char, 32> text{};
  const char* end = std::to_chars(text.begin(), text.end(), size, std::chars_format::scientific).ptr;
  ShortestDigits shortest{0, 1};
  const char* at = text.data();
  for (; *at != 'e'; ++at) {
    if (*at == '.') continue;
    shortest.digits = shortest.digits * 10 + (*at - '0');
    --shortest.exponent;
  }
  int exponent = 0;
  std::from_chars(at + 2, end, exponent);
  shortest.exponent += at[1] == '-' ? -exponent : exponent;
  return shortest;
}

double nearest_double(std::string_view digits, std::int64_t exponent) {
  fmt::memory_buffer text;
  fmt::format_to(fmt::appender(text), "0{}e{}", digits, exponent);
  double value = 0;
  fast_float::from_chars(text.begin(), text.end(), value);
  return value;
}

std::string java_double_text(double value) {
  if (std::isnan(value)) return "NaN";
  std::string text = std::signbit(value) ? "-" : "";
  const double size = std::abs(value);
  if (std::isinf(value)) return text + "Infinity";
  const ShortestDigits shortest = shortest_digits(size);
  const fmt::format_int written(shortest.digits);
  const std::string_view digits(written.data(), written.size());
  const int whole = static_cast<int>(digits.size()) + shortest.exponent;
  if (size != 0 && (size < 1e-3 || size >= 1e7)) {
    return fmt::format("{}{}.{}E{}", text, digits[0], digits.size() > 1 ? digits.substr(1) : "0", whole - 1);
  }
  if (whole <= 0) return text.append("0.").append(-whole, '0').append(digits);
  if (shortest.exponent >= 0) return text.append(digits).append(shortest.exponent, '0').append(".0");
  return text.append(digits.substr(0, whole)).append(".").append(digits.substr(whole));
}

}
