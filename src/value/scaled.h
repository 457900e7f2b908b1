#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "samovar/decimal.h"

/// Arithmetic on the unscaled integers of decimals, shared by Decimal, the masks and the column kernels.
namespace samovar {

using UInt128 = __uint128_t;

template <class Number, std::size_t Count>
constexpr std::array<Number, Count> powers_of_ten() {
  std::array<Number, Count> powers{1};
  for (std::size_t i = 1; i < Count; ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}

/// All the powers that each type holds exactly.
inline constexpr auto ten_to_128 = powers_of_ten<Int128, 39>();
inline constexpr auto ten_to_64 = powers_of_ten<std::uint64_t, 20>();
inline constexpr auto ten_to_double = powers_of_ten<double, 23>();

inline bool fits_64(Int128 value) { return value == static_cast<std::int64_t>(value); }
inline UInt128 magnitude(Int128 value) { return value < 0 ? -static_cast<UInt128>(value) : value; }
inline std::uint64_t magnitude(std::int64_t value) { return value < 0 ? -static_cast<std::uint64_t>(value) : value; }

/// The usual BigNumber, read from its cell without 128-bit arithmetic: 56 bits of digits, and up to 18 places.
struct SmallDecimal {
  static constexpr int max_scale = 18;

  explicit SmallDecimal(const DecimalCell& cell) : scale(cell.scale()) {
    const auto [low, high] = std::bit_cast<std::array<std::int64_t, 2>>(cell);
    digits = low >> 8;
    // The tag of an external cell reads as a negative scale.
    valid = high == low >> 63 && static_cast<unsigned>(scale) <= max_scale;
  }

  std::int64_t digits;
  int scale;
  bool valid;
};

/// False on overflow.
inline bool multiply(Int128 a, Int128 b, Int128& product) {
  if (!fits_64(a) || !fits_64(b)) return !__builtin_mul_overflow(a, b, &product);
  product = static_cast<Int128>(static_cast<std::int64_t>(a)) * static_cast<std::int64_t>(b);
  return true;
}

/// Appends zeros to the value. False on overflow.
inline bool shift_left(Int128& value, std::int64_t zeros) {
  return zeros == 0 || (zeros < std::ssize(ten_to_128) && multiply(value, ten_to_128[zeros], value));
}

/// Whether an inexact quotient moves away from zero. `half` is the sign of what was cut off less one half.
[[gnu::always_inline]] constexpr bool rounds_away(Rounding rounding, bool negative, int half, bool odd) {
  switch (rounding) {
    case Rounding::Up: return true;
    case Rounding::Down: return false;
    case Rounding::Ceiling: return !negative;
    case Rounding::Floor: return negative;
    case Rounding::HalfUp: return half >= 0;
    case Rounding::HalfDown: return half > 0;
    case Rounding::HalfEven: return half + static_cast<int>(odd) > 0;
    case Rounding::HalfCeiling: return half + static_cast<int>(!negative) > 0;
    case Rounding::HalfFloor: return half + static_cast<int>(negative) > 0;
  }
  return false;
}

/// The magnitude of a rounded quotient.
template <class Unsigned>
[[gnu::always_inline]] inline Unsigned divide_magnitudes(Unsigned dividend, Unsigned divisor, bool negative,
                                                         Rounding rounding) {
  const Unsigned quotient = dividend / divisor;
  const Unsigned rest = dividend % divisor;
  const int half = static_cast<int>(rest > divisor - rest) - static_cast<int>(rest < divisor - rest);
  return quotient +
         (static_cast<int>(rest != 0) & static_cast<int>(rounds_away(rounding, negative, half, quotient & 1)));
}

/// The divisor is not zero, and the dividend is not the least Int128.
inline Int128 divide_rounding(Int128 dividend, Int128 divisor, Rounding rounding) {
  const bool negative = (dividend < 0) != (divisor < 0);
  const UInt128 top = magnitude(dividend);
  const UInt128 bottom = magnitude(divisor);
  const UInt128 quotient = (top | bottom) >> 64 == 0 ? divide_magnitudes<std::uint64_t>(top, bottom, negative, rounding)
                                                     : divide_magnitudes(top, bottom, negative, rounding);
  return static_cast<Int128>(negative ? -quotient : quotient);
}

}
