#include <array>
#include <charconv>

#include "samovar/expr/unicode.h"
#include "scanner.h"

namespace samovar {
namespace {

using Kind = Syntax::Kind;

template <std::size_t Size>
bool is_among(std::string_view name, const std::array<std::string_view, Size>& names) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

constexpr std::array<std::string_view, 8> primitives{"boolean", "char", "byte",  "short",
                                                     "int",     "long", "float", "double"};
constexpr std::array<std::string_view, 12> lang_classes{"Math",      "StrictMath", "String", "Long",
                                                        "Integer",   "Double",     "Float",  "Boolean",
                                                        "Character", "System",     "Object", "Number"};
constexpr std::array<std::string_view, 5> package_roots{"java", "javax", "org", "com", "net"};
constexpr std::array<std::string_view, 8> known_packages{"java.lang.",
                                                         "java.math.",
                                                         "java.util.",
                                                         "java.text.",
                                                         "java.sql.",
                                                         "java.net.",
                                                         "org.apache.commons.lang.",
                                                         "org.apache.commons.lang3."};

/// The name under which the tables know a class.
std::string short_name(const std::string& name) {
  if (name == "StrictMath") return "Math";
  if (name == "StringBuffer") return "StringBuilder";
  const std::size_t start = name.rfind('.') + 1;
  const bool known = is_among(name.substr(0, start), known_packages) && name != "java.sql.Date";
  return known ? short_name(name.substr(start)) : name;
}

class JavaParser : public Scanner {
 public:
  explicit JavaParser(std::string_view text)
      : Scanner(text, {{"||", 0},         {"&&", 1},  {"|", 2},  {"^", 3},  {"&", 4},  {"==", 5}, {"!=", 5},
                       {"<<", 7},         {">>>", 7}, {">>", 7}, {"<=", 6}, {">=", 6}, {"<", 6},  {">", 6},
                       {"instanceof", 6}, {"+", 8},   {"-", 8},  {"*", 9},  {"/", 9},  {"%", 9}}) {}

  Syntax whole() { return at_end(expression()); }

 private:
  void skip_blanks() override {
    for (Scanner::skip_blanks(); peek() == '/' && (peek(1) == '/' || peek(1) == '*'); Scanner::skip_blanks()) {
      const std::string_view end = peek(1) == '/' ? "\n" : "*/";
      cut(2);
      cut(rest().find(end));
      cut(end.size());
    }
  }

  Syntax expression() {
    Syntax test = operation();
    if (sees("=")) refuse_java("an assignment");
    if (!take("?")) return test;
    Syntax yes = nested([&] { return expression(); });
    expect(":");
    Syntax no = nested([&] { return expression(); });
    return node(Kind::Operator, "?", std::move(test), std::move(yes), std::move(no));
  }

  Syntax operand() override {
    if (sees("++") || sees("--") || sees("=")) refuse_java("an assignment");
    const auto inner = [&] { return nested([&] { return operand(); }); };
    for (const std::string_view sign : {"-", "+", "!", "~"}) {
      if (!take(sign)) continue;
      // The least int and long are only valid with their sign.
      if (sign == "-" && sees_number()) return {Kind::Number, "-" + number().text};
      return node(Kind::Operator, sign, inner());
    }
    if (const std::string type = cast(); !type.empty()) return node(Kind::Cast, type, inner());
    Syntax value = primary();
    while (sees(".") || sees("[")) value = member(std::move(value));
    return value;
  }

  /// Takes "(type)" if an operand follows it.
  std::string cast() {
    const std::string_view start = rest();
    if (take("(")) {
      const std::string name = dotted_name();
      if (!name.empty() && take(")")) {
        const bool follows = sees("(") || sees("\"") || sees_number() || (is_letter(peek()) && !sees("instanceof"));
        if (follows || is_among(name, primitives)) return short_name(name);
      }
    }
    go_back(start);
    return {};
  }

  std::string dotted_name() {
    std::string name = word();
    while (!name.empty() && take(".")) name += "." + word();
    return name;
  }

  Syntax member(Syntax object) {
    if (take("[")) {
      Syntax index = expression();
      expect("]");
      return node(Kind::Method, "[]", std::move(object), std::move(index));
    }
    expect(".");
    Syntax made = node(Kind::Method, word(), std::move(object));
    if (made.text == "length" && !sees("(")) return made;
    if (!sees("(")) refuse_java("the member " + quote(made.text));
    return arguments(std::move(made));
  }

  Syntax arguments(Syntax call, std::string_view open = "(", std::string_view close = ")") {
    expect(open);
    if (take(close)) return call;
    do {
      adopt(call, expression());
    } while (take(","));
    expect(close);
    return call;
  }

  Syntax primary() {
    if (take("(")) {
      Syntax inner = expression();
      expect(")");
      return inner;
    }
    if (sees("\"")) return {Kind::Text, to_utf8(quoted())};
    if (sees("'")) {
      const std::u16string units = quoted();
      if (units.size() != 1) expected("one character between single quotes");
      return {Kind::Character, std::to_string(units[0])};
    }
    if (sees_number()) return number();
    std::string name = word();
    if (name.empty()) expected("a value, a field or a class");
    if (name == "new") return creation();
    if (sees("(")) refuse_java("the function " + quote(name));
    if (!sees(".") || !(is_among(name, lang_classes) || is_among(name, package_roots))) return {Kind::Name, name};
    return static_member(std::move(name));
  }

  /// A class is the first part of a name that has a capital.
  Syntax static_member(std::string name) {
    const std::string_view start = rest();
    const std::string first = name;
    for (std::string part = name; part.empty() || part[0] > 'Z'; name += "." + part) {
      if (!take(".")) {
        go_back(start);
        return {Kind::Name, first};
      }
      part = word();
    }
    if (!take(".")) return {Kind::Name, name};
    name = short_name(name) + "." + word();
    if (name == "Normalizer.Form" && take(".")) name += "." + word();
    return sees("(") ? arguments({Kind::Call, name}) : Syntax{Kind::Constant, name};
  }

  Syntax creation() {
    const std::string type = short_name(dotted_name());
    if (take("[")) {
      if (!take("]")) refuse_java("an array without values");
      return arguments({Kind::Array, type}, "{", "}");
    }
    if (!sees("(")) refuse_java("the class " + quote(type));
    Syntax made = arguments({Kind::Call, type + ".new"});
    if (sees("{")) refuse_java("an anonymous class");
    return made;
  }

  std::u16string quoted() {
    const std::string stops = cut(1) + "\\";
    std::u16string units = to_utf16(cut(rest().find_first_of(stops)));
    while (peek() == '\\') {
      units += escape();
      units += to_utf16(cut(rest().find_first_of(stops)));
    }
    expect(stops.substr(0, 1));
    return units;
  }

  char16_t escape() {
    cut(1);
    if (const std::size_t at = std::string_view("btnfr\"'\\").find(peek()); at != std::string_view::npos) {
      cut(1);
      return u"\b\t\n\f\r\"'\\"[at];
    }
    const bool hex = peek() == 'u';
    if (hex) cut(1);
    const std::string_view digits = rest().substr(0, hex ? 4 : 2 + static_cast<int>(peek() <= '3'));
    unsigned unit = 0;
    const auto size = std::from_chars(digits.begin(), digits.end(), unit, hex ? 16 : 8).ptr - digits.begin();
    if (size < (hex ? 4 : 1)) expected("an escape such as \\n or \\u00e9");
    cut(size);
    return static_cast<char16_t>(unit);
  }
};

}

Syntax parse_java(std::string_view text) { return JavaParser(text).whole(); }

void refuse_java(std::string_view construct) {
  fail(ErrorKind::Unsupported,
       "{} needs a Java virtual machine, which Samovar does not have; write this logic as a plugin", construct);
}

}
