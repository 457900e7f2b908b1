#pragma once

#include <string>

#include "samovar/column.h"

/// BigNumber arithmetic for the expression languages, which unlike expr/arithmetic.h keeps the scale that Java gives.
/// A null operand gives null, and a row that fails is reported under the name `field`.
namespace SAMOVAR_API samovar {

/// 10 times 0.5 is 5.0.
Column multiply_keeping_scale(const Column& a, const Column& b, const std::string& field, RowErrors& errors);

/// Without the zeros at the end of its fraction.
Decimal trim_fraction(const Decimal& value);

/// Rounded away from zero at 34 places (formula-arithmetic), and trimmed. `type` is BigNumber, or Number for the
/// nearest double to that, which is found much faster.
Column long_quotient(const Column& a, const Column& b, Type type, const std::string& field, RowErrors& errors);

}
