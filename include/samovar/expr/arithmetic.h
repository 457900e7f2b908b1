#pragma once

#include <string>

#include "samovar/column.h"

/// Kernels on Integer, Number and BigNumber columns. Operands have one size and one type, which is the result's too;
/// another type throws an Invalid error. A null operand gives null. Numbers follow IEEE 754. Integers and BigNumbers
/// are exact: a row that overflows or divides by zero becomes null and is reported under the name `field`.
namespace SAMOVAR_API samovar {

/// How BigNumbers are divided. Without a precision, a quotient that ends is exact and another has 34 digits.
struct DivisionRule {
  int precision = 0;
  Rounding rounding = Rounding::HalfEven;
};

Column add(const Column& a, const Column& b, const std::string& field, RowErrors& errors);
Column subtract(const Column& a, const Column& b, const std::string& field, RowErrors& errors);
/// As in Kettle, a whole BigNumber from these three has no zeros after the point. Integer division cuts, and a
/// remainder has the sign of `a`.
Column multiply(const Column& a, const Column& b, const std::string& field, RowErrors& errors);
Column divide(const Column& a, const Column& b, DivisionRule rule, const std::string& field, RowErrors& errors);
Column remainder(const Column& a, const Column& b, const std::string& field, RowErrors& errors);

Column absolute(const Column& values, const std::string& field, RowErrors& errors);
/// Through a double, and rounded for an Integer. A negative value fails.
Column square_root(const Column& values, const std::string& field, RowErrors& errors);
/// The square root of a² + b², likewise.
Column hypotenuse(const Column& a, const Column& b, const std::string& field, RowErrors& errors);

/// To each row's number of `places`, which are Integers and may be negative. A Number is rounded from its shortest
/// digits, so 2.675 is a tie.
Column round_places(const Column& values, const Column& places, Rounding rounding, const std::string& field,
                    RowErrors& errors);
/// With each row's own rule, an Integer: Java's number for a RoundingMode, or -1 for halves towards positive infinity.
Column round_places(const Column& values, const Column& places, const Column& rules, const std::string& field,
                    RowErrors& errors);
/// To a whole number. Unlike the above it keeps the sign of a Number that Ceiling or Floor makes zero.
Column round_whole(const Column& values, Rounding rounding, const std::string& field, RowErrors& errors);

}
