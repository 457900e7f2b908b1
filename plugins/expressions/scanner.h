#pragma once

#include <algorithm>
#include <optional>

#include "samovar/error.h"
#include "syntax.h"

namespace samovar {

/// What the two parsers share: a position in the text, operator precedence and the limit on nesting.
class Scanner {
 public:
  struct Infix {
    std::string_view symbol;
    int level;  ///< A higher one binds tighter.
  };

  /// A symbol comes before those that it starts with.
  Scanner(std::string_view text, std::vector<Infix> operators)
      : text_(text), rest_(text), operators_(std::move(operators)) {}
  virtual ~Scanner() = default;

 protected:
  virtual Syntax operand() = 0;
  virtual void skip_blanks() {
    while (!rest_.empty() && static_cast<unsigned char>(rest_[0]) <= ' ') rest_.remove_prefix(1);
  }

  static bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
  static bool is_letter(char letter) {
    const auto byte = static_cast<unsigned char>(letter);
    return ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') || byte == '_' || byte == '$' || byte >= 0x80;
  }

  char peek(std::size_t ahead = 0) const { return ahead < rest_.size() ? rest_[ahead] : '\0'; }
  std::string cut(std::size_t size) {
    std::string piece(rest_.substr(0, size));
    rest_.remove_prefix(piece.size());
    return piece;
  }
  bool sees(std::string_view symbol) {
    skip_blanks();
    return rest_.starts_with(symbol);
  }
  bool take(std::string_view symbol) { return sees(symbol) && !cut(symbol.size()).empty(); }
  void expect(std::string_view symbol) {
    if (!take(symbol)) expected(quote(symbol));
  }
  Syntax at_end(Syntax whole) {
    skip_blanks();
    if (!rest_.empty()) expected("an operator or the end");
    return whole;
  }
  [[noreturn]] void expected(std::string_view what) const {
    fail(ErrorKind::Invalid, "expected {} at {} in {}", what, rest_.empty() ? "the end" : quote(rest_), quote(text_));
  }

  /// Empty unless a name follows.
  std::string word() {
    skip_blanks();
    std::size_t size = 0;
    while (is_letter(peek(size)) || (size > 0 && is_digit(peek(size)))) ++size;
    return cut(size);
  }

  bool sees_number() { return sees("") && is_digit(peek(peek() == '.' ? 1 : 0)); }
  /// With any letters that follow, for the language to judge.
  Syntax number() {
    const bool hex = peek() == '0' && (peek(1) | 0x20) == 'x';
    std::size_t size = 1;
    const auto signs_exponent = [&] {
      return !hex && (peek(size) == '-' || peek(size) == '+') && (peek(size - 1) | 0x20) == 'e';
    };
    while (is_digit(peek(size)) || is_letter(peek(size)) || peek(size) == '.' || signs_exponent()) ++size;
    return {Syntax::Kind::Number, cut(size)};
  }

  template <class... Children>
  static Syntax node(Syntax::Kind kind, std::string_view text, Children... children) {
    Syntax made{kind, std::string(text)};
    (adopt(made, std::move(children)), ...);
    return made;
  }
  static void adopt(Syntax& parent, Syntax child) {
    parent.depth = std::max(parent.depth, child.depth + 1);
    check_depth(parent.depth);
    parent.children.push_back(std::move(child));
  }
  /// Every recursion of a parser goes through here.
  template <class Parse>
  Syntax nested(Parse parse) {
    check_depth(++nesting_);
    Syntax inner = parse();
    --nesting_;
    return inner;
  }

  /// Operands joined from left to right by operators of at least this level.
  Syntax operation(int level = 0) {
    Syntax left = nested([&] { return operand(); });
    for (;;) {
      const auto next =
          std::find_if(operators_.begin(), operators_.end(), [&](const Infix& one) { return sees(one.symbol); });
      if (next == operators_.end() || next->level < level) return left;
      take(next->symbol);
      Syntax right = nested([&] { return operation(next->level + 1); });
      left = node(Syntax::Kind::Operator, next->symbol, std::move(left), std::move(right));
    }
  }

  std::string_view rest() const { return rest_; }
  void go_back(std::string_view rest) { rest_ = rest; }

 private:
  static void check_depth(int depth) {
    if (depth > max_syntax_depth)
      fail(ErrorKind::Invalid, "the expression nests deeper than {} levels", max_syntax_depth);
  }

  std::string_view text_;
  std::string_view rest_;
  std::vector<Infix> operators_;
  int nesting_ = 0;
};

}
