#pragma once

#include <gmpxx.h>

#include "samovar/decimal.h"

namespace samovar {

/// The unscaled value of a Decimal whose magnitude needs more than 127 bits, and the way to and from GMP for any.
struct Decimal::Big {
  mpz_class value;

  static mpz_class of(const Decimal& number);
  /// The unscaled value with zeros appended.
  static mpz_class shifted(const Decimal& number, std::int64_t zeros);
  /// Picks the small form when it fits. Throws past `max_digits`.
  static Decimal make(mpz_class unscaled, std::int64_t scale);
};

}
