#pragma once

#include <map>

#include "function.h"
#include "samovar/row_meta.h"
#include "syntax.h"

/// The language of the Formula step. Null is its "not available", and a reported row is any other error value.
namespace samovar {

/// Parses, and throws an Unsupported error for a function that does not exist, and an Invalid one for a wrong number of
/// arguments.
Syntax read_formula(std::string_view text, const Conventions& conventions);
/// An expression of the type `result`. The conventions outlive it.
Expression compile_formula(const Syntax& formula, const RowMeta& fields, Type result, const Conventions& conventions);

/// The language's own conversions: a date is a serial number, a logical value is 0 or 1, and text is read.
Expression coerce(const Expression& value, Type to, const Conventions& conventions);
/// Between a Date and a BigNumber of days since 1900, and from a String to a Date.
Function serial_of_date(const Conventions& conventions);
Function date_of_serial(const Conventions& conventions);
Function date_of_text(const Conventions& conventions);

struct FormulaFunction {
  using Arguments = std::vector<Expression>;
  static constexpr std::size_t many = SIZE_MAX;

  /// `defaults` stand in for the last arguments.
  FormulaFunction(const Function& function, const std::vector<Value>& defaults = {});
  FormulaFunction(std::size_t fewest, std::size_t at_most, std::vector<Type> types,
                  std::function<Expression(Arguments)> maker)
      : least(fewest), most(at_most), parameters(std::move(types)), make(std::move(maker)) {}

  std::size_t least;
  std::size_t most;
  std::vector<Type> parameters;  ///< What the arguments are coerced to. The last repeats, and None takes any type.
  std::function<Expression(Arguments)> make;
};

using FormulaFunctions = std::map<std::string_view, FormulaFunction>;

FormulaFunctions formula_date_functions(const Conventions& conventions);
FormulaFunctions formula_logic_functions(const Conventions& conventions);
FormulaFunctions formula_math_functions(const Conventions& conventions);
FormulaFunctions formula_text_functions(const Conventions& conventions);

/// Joins one or more terms by halves, so that a long list makes no deep tree. The order of evaluation stays.
template <class Join>
Expression fold(std::span<const Expression> terms, const Join& join) {
  if (terms.size() == 1) return terms[0];
  return join(fold(terms.first(terms.size() / 2), join), fold(terms.subspan(terms.size() / 2), join));
}

/// As the operators compare: as text if either side is text.
Expression formula_comparison(const Expression& left, Relation relation, const Expression& right,
                              const Conventions& conventions);

}
