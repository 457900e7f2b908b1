#pragma once

#include "function.h"
#include "samovar/row_meta.h"
#include "syntax.h"

/// Java expressions, as the steps User defined Java expression and Java filter take them.
namespace samovar {

/// Parses, and throws an Unsupported error for a class or method that only a Java virtual machine has.
Syntax read_java(std::string_view text, const Conventions& conventions);
/// An expression of the type `result`, which fails where Java's result is neither null nor of that type's class.
/// The conventions outlive it.
Expression compile_java(const Syntax& syntax, const RowMeta& fields, Type result, const Conventions& conventions);

/// A char, an int and a RoundingMode are held as Integers, a float as a Number, a StringBuilder as its text, a format
/// as its mask, and a String[] as a List.
struct JavaValue {
  Expression held;
  std::string type;  ///< "int", "Long", "BigDecimal", "null".
};

/// The type of the column that holds values of a Java type.
Type held_type(Str type);
/// "long" for "Long"; any other type stays.
Str unboxed(Str type);
Str boxed(Str type);
/// From 1 for char to 5 for double, boxed or not; 0 for what is no number.
int numeric_rank(Str type);
/// Fails for null, as Java does when it needs the object.
Expression not_null(const Expression& value);
/// Java's cast between numbers. Null fails.
Expression cast_number(const JavaValue& value, Str to);
/// `String.valueOf`.
Expression java_string(const JavaValue& value, const Conventions& conventions);
/// `String.format`.
Expression java_format(Str pattern, std::span<const JavaValue> arguments, const Conventions& conventions);

JavaValue java_unary(Str symbol, const JavaValue& operand);
JavaValue java_binary(Str symbol, const JavaValue& left, const JavaValue& right);
JavaValue java_conditional(const JavaValue& test, const JavaValue& yes, const JavaValue& no);
/// Whether two values of one type are equal or both null.
Expression same_value(const Expression& left, const Expression& right);

struct JavaMethod {
  using Arguments = std::vector<Expression>;

  /// "int String#indexOf(String,int)" for a method, whose object is the first argument, and "long Math.round(double)"
  /// for a static one. Only a "String?" may be null, an Object arrives as its text, and a last "String[]" may be
  /// given item by item.
  JavaMethod(Str signature, std::function<Expression(Arguments)> maker);

  std::string result;
  std::string name;  ///< With the class.
  std::vector<std::string> parameters;
  std::function<Expression(Arguments)> make;
};

/// Of overloads, the one with the narrowest parameters comes first.
using JavaMethods = std::vector<JavaMethod>;

JavaMethods java_date_methods(const Conventions& conventions);
JavaMethods java_number_methods(const Conventions& conventions);
JavaMethods java_string_methods(const Conventions& conventions);
JavaMethods java_utility_methods(const Conventions& conventions);
/// Such as "Math.PI".
std::optional<JavaValue> java_constant(Str name);

inline Expression first_argument(const JavaMethod::Arguments& arguments) { return arguments[0]; }

}
