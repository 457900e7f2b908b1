#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace samovar {

/// A parsed expression of either language, before its names have a meaning.
struct Syntax {
  enum class Kind {
    Empty,  ///< An argument that was left out.
    Number,
    Text,
    Character,
    Name,
    Operator,  ///< With one, two or three operands.
    Call,      ///< Of a function, or in Java of a static method or constructor: "Math.abs", "Date.new".
    Constant,  ///< Java: "Math.PI".
    Method,    ///< Java: the first child is the object. Also an array's "length" and "[]".
    Cast,      ///< Java.
    Array,     ///< Java.
  };

  Kind kind = Kind::Empty;
  std::string text{};
  std::vector<Syntax> children{};
  int depth = 1;
};

/// Brackets, calls and chained operators together may nest this deep.
inline constexpr int max_syntax_depth = 400;

/// Both throw an Invalid error that says where the text goes wrong, or an Unsupported one that names a construct.
Syntax parse_formula(std::string_view text);
Syntax parse_java(std::string_view text);

/// Throws the Unsupported error for a piece of Java.
[[noreturn]] void refuse_java(std::string_view construct);

}
