#include <algorithm>
#include <array>

#include "samovar/decimal.h"
#include "scanner.h"

namespace samovar {
namespace {

using Kind = Syntax::Kind;

bool takes_lists(std::string_view function) {
  constexpr std::array<std::string_view, 8> names{"IN", "SUM", "AVERAGE", "MIN", "MAX", "COUNT", "AND", "OR"};
  return std::find(names.begin(), names.end(), function) != names.end();
}

class FormulaParser : public Scanner {
 public:
  explicit FormulaParser(std::string_view text)
      : Scanner(text, {{"<=", 0},
                       {">=", 0},
                       {"<>", 0},
                       {"<", 0},
                       {">", 0},
                       {"=", 0},
                       {"&", 1},
                       {"+", 2},
                       {"-", 2},
                       {"*", 3},
                       {"/", 3},
                       {"^", 4}}) {}

  Syntax whole() {
    take("=");
    return at_end(operation());
  }

 private:
  Syntax operand() override {
    if (take("-")) return node(Kind::Operator, "-", nested([&] { return operand(); }));
    if (take("+")) return nested([&] { return operand(); });
    Syntax value = primary();
    while (take("%")) value = node(Kind::Operator, "/", std::move(value), Syntax{Kind::Number, "100"});
    return value;
  }

  Syntax primary() {
    if (take("(")) {
      Syntax inner = operation();
      expect(")");
      return inner;
    }
    if (sees("\"")) return {Kind::Text, quoted()};
    if (take("[")) {
      Syntax field{Kind::Name, peek() == '"' ? quoted() : cut(rest().find(']'))};
      expect("]");
      return field;
    }
    if (sees("{"))
      fail(ErrorKind::Unsupported, "an array in braces is supported only as an argument of SUM, IN and their kin");
    if (!sees_number()) return call();
    Syntax literal = number();
    if (!Decimal::parse(literal.text)) fail(ErrorKind::Invalid, "{} is not a number", quote(literal.text));
    return literal;
  }

  Syntax call() {
    Syntax made{Kind::Call, word()};
    if (made.text.empty()) expected("a value, a [field] or a function");
    for (char& letter : made.text)
      letter = letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
    expect("(");
    if (take(")")) return made;
    do {
      if (takes_lists(made.text) && take("{")) {
        items(made);
      } else {
        adopt(made, sees(";") || sees(")") ? Syntax{} : operation());
      }
    } while (take(";"));
    if (!take(")")) expected("';' or ')'");
    return made;
  }

  /// The items of an array become arguments of the call.
  void items(Syntax& call) {
    do {
      adopt(call, operation());
    } while (take(";") || take("|"));
    expect("}");
  }

  std::string quoted() {
    std::string text;
    for (cut(1);; text += cut(1)) {
      text += cut(rest().find('"'));
      expect("\"");
      if (peek() != '"') return text;
    }
  }
};

}

Syntax parse_formula(std::string_view text) { return FormulaParser(text).whole(); }

}
