#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "samovar/decimal.h"
#include "samovar/error.h"
#include "samovar/sdk/number_text.h"
#include "value/decimal_big.h"
#include "value/digits.h"
#include "value/scaled.h"

namespace samovar {
namespace {

/// Removes a leading sign and says whether it was a minus.
bool take_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

}

// An external cell holds the scale, a sign byte and the magnitude's bytes, least first.
Decimal::Decimal(const DecimalCell& cell) {
  if (cell.is_inline()) {
    unscaled_ = cell.unscaled();
    scale_ = cell.scale();
    return;
  }
  std::string_view bytes = cell.external();
  std::memcpy(&scale_, bytes.data(), sizeof scale_);
  const bool negative = bytes[sizeof scale_] != 0;
  bytes.remove_prefix(sizeof scale_ + 1);
  mpz_class value;
  mpz_import(value.get_mpz_t(), bytes.size(), -1, 1, 0, 0, bytes.data());
  if (negative) value = -value;
  *this = Big::make(std::move(value), scale_);
}

DecimalCell Decimal::to_cell(Arena& arena) const {
  if (!big_ && DecimalCell::fits(unscaled_, scale_)) return {unscaled_, scale_};
  const mpz_class value = Big::of(*this);
  std::string bytes(sizeof scale_ + 1 + (mpz_sizeinbase(value.get_mpz_t(), 2) + 7) / 8, '\0');
  std::memcpy(bytes.data(), &scale_, sizeof scale_);
  bytes[sizeof scale_] = static_cast<char>(value < 0);
  mpz_export(&bytes[sizeof scale_ + 1], nullptr, -1, 1, 0, 0, value.get_mpz_t());
  return DecimalCell(arena.copy(bytes));
}

std::optional<Decimal> Decimal::parse(std::string_view text) {
  const bool negative = take_sign(text);
  std::string digits;
  take_digits(text, digits);
  std::int64_t scale = take(text, ".") ? take_digits(text, digits) : 0;
  if (take(text, "e") || take(text, "E")) {
    const bool small = take_sign(text);
    const std::optional<std::int64_t> exponent = take_exponent(text);
    if (!exponent) return std::nullopt;
    scale += small ? *exponent : -*exponent;
  }
  if (digits.empty() || !text.empty()) return std::nullopt;
  if (digits.size() > max_digits || std::abs(scale) > max_digits) return std::nullopt;
  if (digits.size() >= ten_to_128.size()) return Big::make(mpz_class(digits, 10) * (negative ? -1 : 1), scale);
  Int128 unscaled = 0;
  for (const char digit : digits) unscaled = unscaled * 10 + (digit - '0');
  return Decimal(negative ? -unscaled : unscaled, static_cast<int>(scale));
}

Decimal Decimal::from_double(double value) {
  if (!std::isfinite(value)) fail(ErrorKind::Data, "{} cannot be a BigNumber", java_double_text(value));
  auto [digits, exponent] = shortest_digits(value);
  // The scale is that of Double.toString, which always shows a digit after the point.
  const double size = std::abs(value);
  const bool plain = size == 0 || (size >= 1e-3 && size < 1e7);
  const int scale = plain ? std::max(1, -exponent) : -exponent + static_cast<int>(digits < 10);
  const Int128 unscaled = digits * ten_to_128[scale + exponent];
  return Decimal(value < 0 ? -unscaled : unscaled, scale);
}

double Decimal::to_double() const {
  if (!big_ && magnitude(unscaled_) <= exact_in_double && scale_ >= 0 && scale_ < std::ssize(ten_to_double)) {
    return static_cast<double>(static_cast<std::int64_t>(unscaled_)) / ten_to_double[scale_];
  }
  const double size = nearest_double(digits(), -scale_);
  return sign() < 0 ? -size : size;
}

std::string Decimal::digits() const {
  return big_ ? mpz_class(abs(big_->value)).get_str() : fmt::format("{}", magnitude(unscaled_));
}

std::string Decimal::to_plain_string() const {
  std::string text = digits();
  if (scale_ > 0) {
    const auto fraction = static_cast<std::size_t>(scale_);
    if (text.size() <= fraction) text.insert(0, fraction + 1 - text.size(), '0');
    text.insert(text.size() - fraction, 1, '.');
  } else if (sign() != 0) {
    text.append(-scale_, '0');
  }
  return sign() < 0 ? "-" + text : text;
}

std::string Decimal::to_string() const {
  const int exponent = precision() - 1 - scale_;
  if (scale_ >= 0 && exponent >= -6) return to_plain_string();
  std::string text = digits();
  if (text.size() > 1) text.insert(1, 1, '.');
  return fmt::format("{}{}E{:+}", sign() < 0 ? "-" : "", text, exponent);
}

}
