#include "samovar/decimal.h"

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "samovar/error.h"
#include "value/decimal_big.h"
#include "value/scaled.h"

namespace samovar {
namespace {

constexpr Int128 least_128 = static_cast<Int128>(UInt128{1} << 127);

void check_digits(std::int64_t digits, std::int64_t limit = Decimal::max_digits) {
  if (std::abs(digits) > limit) fail(ErrorKind::Data, "a BigNumber can have at most {} digits", Decimal::max_digits);
}

void check_divisor(const Decimal& divisor) {
  if (divisor.sign() == 0) fail(ErrorKind::Data, "division by zero");
}

mpz_class ten_to(std::int64_t exponent) {
  check_digits(exponent, std::int64_t{4} * Decimal::max_digits);
  mpz_class power;
  mpz_ui_pow_ui(power.get_mpz_t(), 10, exponent);
  return power;
}

mpz_class divide_big(const mpz_class& dividend, const mpz_class& divisor, Rounding rounding) {
  mpz_class quotient;
  mpz_class rest;
  mpz_tdiv_qr(quotient.get_mpz_t(), rest.get_mpz_t(), dividend.get_mpz_t(), divisor.get_mpz_t());
  if (rest == 0) return quotient;
  const bool negative = sgn(dividend) != sgn(divisor);
  rest *= 2;
  const int half = std::clamp(mpz_cmpabs(rest.get_mpz_t(), divisor.get_mpz_t()), -1, 1);
  if (rounds_away(rounding, negative, half, mpz_odd_p(quotient.get_mpz_t()))) quotient += negative ? -1 : 1;
  return quotient;
}

/// Java gives an exact quotient the scale nearest to the difference of the operands' scales.
Decimal nearest_scale(const Decimal& exact, int preferred) {
  const Decimal shortest = exact.without_trailing_zeros();
  return shortest.with_scale(std::max(shortest.scale(), std::min(preferred, exact.scale())), Rounding::Down);
}

}

mpz_class Decimal::Big::of(const Decimal& number) {
  if (number.big_) return number.big_->value;
  const UInt128 bits = magnitude(number.unscaled_);
  mpz_class value;
  mpz_import(value.get_mpz_t(), 1, 1, sizeof bits, 0, 0, &bits);
  if (number.unscaled_ < 0) value = -value;
  return value;
}

mpz_class Decimal::Big::shifted(const Decimal& number, std::int64_t zeros) {
  return zeros > 0 ? mpz_class(of(number) * ten_to(zeros)) : of(number);
}

Decimal Decimal::Big::make(mpz_class unscaled, std::int64_t scale) {
  check_digits(scale);
  Decimal number(0, static_cast<int>(scale));
  if (mpz_sizeinbase(unscaled.get_mpz_t(), 2) <= 127) {
    mpz_export(&number.unscaled_, nullptr, 1, sizeof number.unscaled_, 0, 0, unscaled.get_mpz_t());
    if (unscaled < 0) number.unscaled_ = -number.unscaled_;
  } else {
    check_digits(static_cast<std::int64_t>(mpz_sizeinbase(unscaled.get_mpz_t(), 10)) - 1);
    number.big_ = std::make_shared<const Big>(Big{std::move(unscaled)});
  }
  return number;
}

int Decimal::sign() const {
  return big_ ? sgn(big_->value) : static_cast<int>(unscaled_ > 0) - static_cast<int>(unscaled_ < 0);
}

int Decimal::precision() const {
  if (big_) {
    const auto most = static_cast<int>(mpz_sizeinbase(big_->value.get_mpz_t(), 10));
    return mpz_cmpabs(big_->value.get_mpz_t(), ten_to(most - 1).get_mpz_t()) < 0 ? most - 1 : most;
  }
  const UInt128 size = magnitude(unscaled_);
  const auto* above = std::partition_point(ten_to_128.begin() + 1, ten_to_128.end(),
                                           [size](Int128 power) { return static_cast<UInt128>(power) <= size; });
  return static_cast<int>(above - ten_to_128.begin());
}

std::optional<std::int64_t> Decimal::to_integer() const {
  if (sign() != 0 && precision() - scale_ > std::numeric_limits<std::int64_t>::digits10 + 1) return std::nullopt;
  const Decimal whole = with_scale(0, Rounding::Down);
  if (whole.big_ || !fits_64(whole.unscaled_)) return std::nullopt;
  return static_cast<std::int64_t>(whole.unscaled_);
}

Decimal Decimal::operator-() const {
  return big_ || unscaled_ == least_128 ? Big::make(-Big::of(*this), scale_) : Decimal(-unscaled_, scale_);
}

Decimal Decimal::operator+(const Decimal& other) const {
  const int scale = std::max(scale_, other.scale_);
  Int128 a = unscaled_;
  Int128 b = other.unscaled_;
  if (!big_ && !other.big_ && shift_left(a, scale - scale_) && shift_left(b, scale - other.scale_) &&
      !__builtin_add_overflow(a, b, &a)) {
    return Decimal(a, scale);
  }
  return Big::make(Big::shifted(*this, scale - scale_) + Big::shifted(other, scale - other.scale_), scale);
}

Decimal Decimal::operator-(const Decimal& other) const { return *this + -other; }

Decimal Decimal::operator*(const Decimal& other) const {
  const int scale = scale_ + other.scale_;
  check_digits(scale);
  Int128 product = 0;
  if (!big_ && !other.big_ && multiply(unscaled_, other.unscaled_, product)) return Decimal(product, scale);
  return Big::make(Big::of(*this) * Big::of(other), scale);
}

Decimal Decimal::divide(const Decimal& divisor, int scale, Rounding rounding) const {
  check_divisor(divisor);
  check_digits(scale);
  const std::int64_t zeros = std::int64_t{scale} + divisor.scale_ - scale_;
  Int128 top = unscaled_;
  Int128 bottom = divisor.unscaled_;
  if (!big_ && !divisor.big_ && shift_left(zeros > 0 ? top : bottom, std::abs(zeros)) && top != least_128) {
    return Decimal(divide_rounding(top, bottom, rounding), scale);
  }
  return Big::make(divide_big(Big::shifted(*this, zeros), Big::shifted(divisor, -zeros), rounding), scale);
}

Decimal Decimal::divide_to_precision(const Decimal& divisor, int precision, Rounding rounding) const {
  check_divisor(divisor);
  check_digits(precision);
  const int preferred = scale_ - divisor.scale_;
  if (sign() == 0) return Decimal(0, preferred);
  const int longer = this->precision() - divisor.precision();
  const bool leads = abs(Big::shifted(*this, -longer)) >= abs(Big::shifted(divisor, longer));
  const Decimal quotient = divide(divisor, preferred + precision - longer - static_cast<int>(leads), rounding);
  return quotient * divisor == *this ? nearest_scale(quotient, preferred)
                                     : quotient.with_precision(precision, rounding);
}

std::optional<Decimal> Decimal::divide_exactly(const Decimal& divisor) const {
  check_divisor(divisor);
  const mpz_class top = Big::of(*this);
  const mpz_class bottom = Big::of(divisor);
  mpz_class rest = abs(bottom) / gcd(top, bottom);
  const auto twos = mpz_remove(rest.get_mpz_t(), rest.get_mpz_t(), mpz_class(2).get_mpz_t());
  const auto fives = mpz_remove(rest.get_mpz_t(), rest.get_mpz_t(), mpz_class(5).get_mpz_t());
  if (rest != 1) return std::nullopt;
  return divide(divisor, scale_ - divisor.scale_ + static_cast<int>(std::max(twos, fives)), Rounding::Down);
}

Decimal Decimal::remainder(const Decimal& divisor) const {
  const Decimal whole = divide(divisor, 0, Rounding::Down);
  const int preferred = scale_ - divisor.scale_;
  const Decimal times = preferred >= 0 || whole.sign() == 0 ? whole.with_scale(preferred, Rounding::Down)
                                                            : nearest_scale(whole, preferred);
  return *this - times * divisor;
}

Decimal Decimal::with_scale(int scale, Rounding rounding) const {
  return scale == scale_ ? *this : divide(Decimal(1), scale, rounding);
}

Decimal Decimal::with_precision(int precision, Rounding rounding) const {
  Decimal rounded = *this;
  // A carry out of the first digit needs a second round.
  while (precision > 0 && rounded.precision() > precision) {
    rounded = rounded.with_scale(rounded.scale_ - (rounded.precision() - precision), rounding);
  }
  return rounded;
}

Decimal Decimal::without_trailing_zeros() const {
  if (sign() == 0) return {};
  if (big_) {
    mpz_class rest;
    const auto zeros = mpz_remove(rest.get_mpz_t(), big_->value.get_mpz_t(), mpz_class(10).get_mpz_t());
    return Big::make(std::move(rest), scale_ - static_cast<std::int64_t>(zeros));
  }
  Decimal shortest = *this;
  // An exact quotient has dozens, and dividing 128 bits is slow.
  for (const auto& [zeros, power] : {std::pair{16, 10'000'000'000'000'000L}, {4, 10'000L}, {1, 10L}}) {
    for (; shortest.unscaled_ % power == 0; shortest.scale_ -= zeros) shortest.unscaled_ /= power;
  }
  return shortest;
}

std::weak_ordering Decimal::operator<=>(const Decimal& other) const {
  const std::int64_t zeros = std::int64_t{other.scale_} - scale_;
  Int128 a = unscaled_;
  Int128 b = other.unscaled_;
  if (!big_ && !other.big_ && shift_left(zeros > 0 ? a : b, std::abs(zeros))) return a <=> b;
  return cmp(Big::shifted(*this, zeros), Big::shifted(other, -zeros)) <=> 0;
}

std::int32_t Decimal::java_hash() const {
  const mpz_class value = abs(Big::of(*this));
  std::vector<std::uint32_t> words((mpz_sizeinbase(value.get_mpz_t(), 2) + 31) / 32);
  mpz_export(words.data(), nullptr, 1, sizeof words[0], 0, 0, value.get_mpz_t());
  std::uint32_t hash = 0;
  for (const std::uint32_t word : words) hash = 31 * hash + word;
  return static_cast<std::int32_t>(31 * hash * static_cast<std::uint32_t>(sign()) + static_cast<std::uint32_t>(scale_));
}

}
