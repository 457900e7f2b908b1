#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "samovar/buffer.h"

namespace SAMOVAR_API samovar {

/// Java's rounding modes, and halves towards either infinity.
enum class Rounding { Up, Down, Ceiling, Floor, HalfUp, HalfDown, HalfEven, HalfCeiling, HalfFloor };

/// An exact decimal number with the rules of Java's BigDecimal: unscaled / 10^scale. It is a 128-bit integer while it
/// fits and of arbitrary precision beyond. Operations throw a Data error on division by zero or past `max_digits`.
class Decimal {
 public:
  static constexpr int max_digits = 100'000;

  Decimal() = default;
  explicit Decimal(Int128 unscaled, int scale = 0) : unscaled_(unscaled), scale_(scale) {}
  explicit Decimal(const DecimalCell& cell);

  /// The syntax of `new BigDecimal(String)`.
  static std::optional<Decimal> parse(std::string_view text);
  /// `BigDecimal.valueOf(double)`: the shortest digits. Throws for NaN and the infinities.
  static Decimal from_double(double value);

  DecimalCell to_cell(Arena& arena) const;
  double to_double() const;
  /// Cuts the fraction. Empty if the value is outside 64 bits.
  std::optional<std::int64_t> to_integer() const;
  /// `toPlainString()`.
  std::string to_plain_string() const;
  /// `toString()`, which may use an exponent.
  std::string to_string() const;
  /// The unscaled value's digits, without a sign.
  std::string digits() const;

  int scale() const { return scale_; }
  int precision() const;
  int sign() const;

  Decimal operator-() const;
  Decimal operator+(const Decimal& other) const;
  Decimal operator-(const Decimal& other) const;
  Decimal operator*(const Decimal& other) const;
  Decimal divide(const Decimal& divisor, int scale, Rounding rounding) const;
  /// `divide(divisor, MathContext)`.
  Decimal divide_to_precision(const Decimal& divisor, int precision, Rounding rounding) const;
  /// `divide(divisor)`. Empty if the quotient does not end.
  std::optional<Decimal> divide_exactly(const Decimal& divisor) const;
  Decimal remainder(const Decimal& divisor) const;
  Decimal with_scale(int scale, Rounding rounding) const;
  Decimal with_precision(int precision, Rounding rounding) const;
  Decimal without_trailing_zeros() const;

  /// By value: 1.0 equals 1.00.
  std::weak_ordering operator<=>(const Decimal& other) const;
  bool operator==(const Decimal& other) const { return std::is_eq(*this <=> other); }
  /// `BigDecimal.hashCode()`, which partitioning depends on.
  std::int32_t java_hash() const;

 private:
  struct Big;

  Int128 unscaled_ = 0;
  int scale_ = 0;
  std::shared_ptr<const Big> big_;  ///< Replaces `unscaled_` when set.
};

}
