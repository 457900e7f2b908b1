#include "write/xls_formula.h"

#include <algorithm>
#include <array>
#include <utility>

#include "containers/biff.h"
#include "samovar/expr/unicode.h"
#include "samovar/sdk/strings.h"
#include "write/formula.h"

namespace samovar::excel {
namespace {

constexpr std::size_t most_arguments = 30;
constexpr std::size_t longest_text = 255;
constexpr std::size_t longest_code = 1800;
constexpr int deepest_nesting = 64;
constexpr int last_row = 0xFFFF;
constexpr int last_column = 0xFF;

struct Function {
  std::string_view name;
  int number;
  /// A letter for each: V a value, R a reference, A an array. Small ones are optional, and "+" repeats the last.
  std::string_view arguments;
  bool gives_reference = false;
};

// clang-format off
constexpr auto functions = std::to_array<Function>({
    {"ABS", 24, "V"}, {"ADDRESS", 219, "VVvvv"}, {"AND", 36, "R+"}, {"AVERAGE", 5, "R+"}, {"CEILING", 288, "VV"},
    {"CHAR", 111, "V"}, {"CHOOSE", 100, "VR+", true}, {"CLEAN", 162, "V"}, {"CODE", 121, "V"}, {"COLUMN", 9, "r"},
    {"CONCATENATE", 336, "V+"}, {"CORREL", 307, "AA"}, {"COS", 16, "V"}, {"COUNT", 0, "R+"}, {"COUNTA", 169, "R+"},
    {"COUNTBLANK", 347, "R"}, {"COUNTIF", 346, "RV"}, {"DATE", 65, "VVV"}, {"DATEDIF", 351, "VVV"},
    {"DATEVALUE", 140, "V"}, {"DAY", 67, "V"}, {"DAYS360", 220, "VVv"}, {"EXACT", 117, "VV"}, {"EXP", 21, "V"},
    {"FALSE", 35, ""}, {"FIND", 124, "VVv"}, {"FIXED", 14, "Vvv"}, {"FLOOR", 285, "VV"}, {"FV", 57, "VVVvv"},
    {"HLOOKUP", 101, "VRRv"}, {"HOUR", 71, "V"}, {"HYPERLINK", 359, "Vv"}, {"IF", 1, "VRr", true},
    {"INDEX", 29, "RVvv", true}, {"INDIRECT", 148, "Vv", true}, {"INT", 25, "V"}, {"IRR", 62, "Av"},
    {"ISBLANK", 129, "V"}, {"ISERR", 126, "V"}, {"ISERROR", 3, "V"}, {"ISNA", 2, "V"}, {"ISNUMBER", 128, "V"},
    {"ISTEXT", 127, "V"}, {"LARGE", 325, "RV"}, {"LEFT", 115, "Vv"}, {"LEN", 32, "V"}, {"LN", 22, "V"},
    {"LOG", 109, "Vv"}, {"LOG10", 23, "V"}, {"LOOKUP", 28, "VRr"}, {"LOWER", 112, "V"}, {"MATCH", 64, "VRr"},
    {"MAX", 7, "R+"}, {"MEDIAN", 227, "R+"}, {"MID", 31, "VVV"}, {"MIN", 6, "R+"}, {"MINUTE", 72, "V"},
    {"MOD", 39, "VV"}, {"MONTH", 68, "V"}, {"NA", 10, ""}, {"NOT", 38, "V"}, {"NOW", 74, ""}, {"NPV", 11, "VR+"},
    {"OFFSET", 78, "RVVvv", true}, {"OR", 37, "R+"}, {"PERCENTILE", 328, "RV"}, {"PI", 19, ""}, {"PMT", 59, "VVVvv"},
    {"POWER", 337, "VV"}, {"PRODUCT", 183, "R+"}, {"PROPER", 114, "V"}, {"PV", 56, "VVVvv"}, {"QUARTILE", 327, "RV"},
    {"RAND", 63, ""}, {"RANK", 216, "VRv"}, {"REPLACE", 119, "VVVV"}, {"REPT", 30, "VV"}, {"RIGHT", 116, "Vv"},
    {"ROUND", 27, "VV"}, {"ROUNDDOWN", 213, "VV"}, {"ROUNDUP", 212, "VV"}, {"ROW", 8, "r"}, {"SEARCH", 82, "VVv"},
    {"SECOND", 73, "V"}, {"SIGN", 26, "V"}, {"SIN", 15, "V"}, {"SMALL", 326, "RV"}, {"SQRT", 20, "V"},
    {"STDEV", 12, "R+"}, {"STDEVP", 193, "R+"}, {"SUBSTITUTE", 120, "VVVv"}, {"SUBTOTAL", 344, "VR+"}, {"SUM", 4, "R+"},
    {"SUMIF", 345, "RVr"}, {"SUMPRODUCT", 228, "A+"}, {"TAN", 17, "V"}, {"TEXT", 48, "VV"}, {"TIME", 66, "VVV"},
    {"TIMEVALUE", 141, "V"}, {"TODAY", 221, ""}, {"TRIM", 118, "V"}, {"TRUE", 34, ""}, {"TRUNC", 197, "Vv"},
    {"UPPER", 113, "V"}, {"VALUE", 33, "V"}, {"VAR", 46, "R+"}, {"VLOOKUP", 102, "VRRv"}, {"WEEKDAY", 70, "Vv"},
    {"YEAR", 69, "V"}});
// clang-format on

struct Operator {
  std::string_view sign;
  U8 code;
  int level;  ///< A higher one binds more tightly.
};
constexpr auto operators = std::to_array<Operator>({{"<", 0x09, 0},
                                                    {"<=", 0x0A, 0},
                                                    {"=", 0x0B, 0},
                                                    {">=", 0x0C, 0},
                                                    {">", 0x0D, 0},
                                                    {"<>", 0x0E, 0},
                                                    {"&", 0x08, 1},
                                                    {"+", 0x03, 2},
                                                    {"-", 0x04, 2},
                                                    {"*", 0x05, 3},
                                                    {"/", 0x06, 3},
                                                    {"^", 0x07, 4}});

/// The other codes, which [MS-XLS] calls Ptg. Those of calls and references also say how the result is used.
enum Code : U8 {
  FixedCall = 0x01,
  Call = 0x02,
  CellReference = 0x04,
  AreaReference = 0x05,
  Plus = 0x12,
  Minus = 0x13,
  Percent = 0x14,
  Parentheses = 0x15,
  NoArgument = 0x16,
  Text = 0x17,
  CellOfSheet = 0x1A,
  AreaOfSheet = 0x1B,
  Boolean = 0x1D,
  Number = 0x1F,
  AsReference = 0x20,
  AsValue = 0x40,
  AsArray = 0x60,
};

class Compiler {
 public:
  Compiler(std::string_view formula, const SheetLinks& links)
      : formula_(formula), links_(links), tokens_(tokens_of(formula)) {
    std::erase_if(tokens_, [](const Token& token) { return token.kind == Token::Kind::Blank; });
    tokens_.emplace_back();
  }

  std::string compile() {
    expression(0);
    if (!next().written.empty()) expected("an operator");
    if (code_.size() > longest_code) refuse("it is too long");
    return std::move(code_);
  }

 private:
  [[noreturn]] void refuse(std::string_view reason) const {
    fail(ErrorKind::Data, "the formula {} cannot be written to xls: {}", quote(formula_), reason);
  }
  [[noreturn]] void expected(std::string_view what) const {
    refuse(fmt::format("expected {} at {}", what, next().written.empty() ? "its end" : quote(next().written)));
  }

  const Token& next() const { return tokens_[at_]; }
  bool accept(std::string_view sign) { return next().written == sign && ++at_ > 0; }

  void emit(int code, const std::string& operands = {}) {
    reference_at_.reset();
    code_ += packed<U8>(code) + operands;
  }
  void emit_result(int code, const std::string& operands, bool is_reference) {
    emit(code | use_, operands);
    if (is_reference) reference_at_ = code_.size() - operands.size() - 1;
  }

  void expression(int lowest_level) {
    if (++depth_ > deepest_nesting) refuse("it nests too deeply");
    operand();
    while (true) {
      const auto* found = std::find_if(operators.begin(), operators.end(), [&](const Operator& one) {
        return one.level >= lowest_level && accept(one.sign);
      });
      if (found == operators.end()) break;
      expression(found->level + 1);
      emit(found->code);
    }
    --depth_;
  }

  /// In a spreadsheet a sign binds most tightly: -2^2 is 4.
  void operand() {
    std::vector<Code> signs;
    while (next().written == "-" || next().written == "+")
      signs.push_back(tokens_[at_++].written == "-" ? Minus : Plus);
    primary();
    for (; !signs.empty(); signs.pop_back()) emit(signs.back());
    while (accept("%")) emit(Percent);
  }

  void primary() {
    if (accept("(")) {
      expression(0);
      if (!accept(")")) expected("')'");
      code_ += packed<U8>(Parentheses);
      return;
    }
    if (next().kind == Token::Kind::Other) expected("a number, a text, a cell or a function");
    const Token& token = tokens_[at_++];
    if (token.kind == Token::Kind::Reference) return reference(token);
    if (token.kind == Token::Kind::Word) return accept("(") ? call(token.written) : truth(token.written);
    if (token.kind == Token::Kind::Text) {
      if (utf16_length(token.text) > longest_text) refuse("a text has over 255 characters");
      return emit(Text, unicode_text(token.text, 1));
    }
    const std::optional<double> number = parse_double(token.written);
    if (!number) refuse("a number is out of range");
    emit(Number, packed<double>(*number));
  }

  void truth(std::string_view word) {
    const bool is_true = equals_ignoring_case(word, "TRUE");
    if (!is_true && !equals_ignoring_case(word, "FALSE")) refuse(fmt::format("the name {} needs xlsx", quote(word)));
    emit(Boolean, packed<U8>(is_true));
  }

  void reference(const Token& token) {
    std::string rows;
    std::string columns;
    for (const Corner& corner : token.corners) {
      const int row = corner.row.value_or(rows.empty() ? 0 : last_row);
      const int column = corner.column.value_or(rows.empty() ? 0 : last_column);
      if (row > last_row || column > last_column) refuse(fmt::format("{} is outside the sheet", token.written));
      rows += packed<U16>(row);
      columns += packed<U16>(column | (corner.column && !corner.fixes_column ? 0x4000 : 0) |
                             (corner.row && !corner.fixes_row ? 0x8000 : 0));
    }
    const bool is_area = token.corners.size() > 1;
    if (token.text.empty()) return emit_result(is_area ? AreaReference : CellReference, rows + columns, true);
    emit_result(is_area ? AreaOfSheet : CellOfSheet, packed<U16>(links_(token.text)) + rows + columns, true);
  }

  void call(std::string_view name) {
    const auto* function = std::find_if(functions.begin(), functions.end(),
                                        [&](const Function& one) { return equals_ignoring_case(one.name, name); });
    if (function == functions.end()) refuse(fmt::format("the function {} is known only in xlsx", name));
    const bool repeats = function->arguments.ends_with('+');
    const std::string_view kinds = function->arguments.substr(0, function->arguments.find('+'));
    const std::size_t least = std::min(kinds.find_first_of("vr"), kinds.size());
    const std::size_t most = repeats ? most_arguments : kinds.size();
    std::size_t count = 0;
    for (; !accept(")"); ++count) {
      if (count > 0 && !accept(",")) expected("',' or ')'");
      if (count == most) refuse(fmt::format("{} has too many arguments", name));
      argument(kinds[std::min(count, kinds.size() - 1)]);
    }
    if (count < least) refuse(fmt::format("{} has too few arguments", name));
    const std::string operands = (least == most ? "" : packed<U8>(count)) + packed<U16>(function->number);
    emit_result(least == most ? FixedCall : Call, operands, function->gives_reference);
  }

  void argument(char kind) {
    if (next().written == "," || next().written == ")") return emit(NoArgument);
    const Code outer_use = std::exchange(use_, kind == 'A' ? AsArray : use_);
    expression(0);
    use_ = outer_use;
    if ((kind != 'R' && kind != 'r') || !reference_at_) return;
    set_field<U8>(code_, *reference_at_, (field_at<U8>(code_, *reference_at_) & ~AsArray) | AsReference);
  }

  std::string_view formula_;
  const SheetLinks& links_;
  std::vector<Token> tokens_;  ///< The last one is empty.
  std::size_t at_ = 0;
  int depth_ = 0;
  Code use_ = AsValue;
  std::string code_;
  std::optional<std::size_t> reference_at_;  ///< Where the last operation is, if it gives a reference.
};

}

std::string compile_formula(std::string_view formula, const SheetLinks& links) {
  return Compiler(formula, links).compile();
}

}
