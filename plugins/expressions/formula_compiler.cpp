#include <algorithm>

#include "formula.h"
#include "samovar/expr/arithmetic.h"
#include "samovar/expr/decimals.h"
#include "samovar/sdk/trim.h"

namespace samovar {
namespace {

using Kind = Syntax::Kind;

FormulaFunctions all_functions(const Conventions& conventions) {
  FormulaFunctions all = formula_logic_functions(conventions);
  all.merge(formula_math_functions(conventions));
  all.merge(formula_text_functions(conventions));
  all.merge(formula_date_functions(conventions));
  // The compiler makes these itself.
  all.emplace("IF", FormulaFunction(2, 3, {}, {}));
  all.emplace("IFNA", FormulaFunction(2, 2, {}, {}));
  all.emplace("CHOOSE", FormulaFunction(2, FormulaFunction::many, {}, {}));
  return all;
}

void check_calls(const Syntax& syntax, const FormulaFunctions& functions) {
  for (const Syntax& child : syntax.children) check_calls(child, functions);
  if (syntax.kind != Kind::Call) return;
  const auto found = functions.find(syntax.text);
  if (found == functions.end()) fail(ErrorKind::Unsupported, "there is no formula function {}", quote(syntax.text));
  const std::size_t count = syntax.children.size();
  const FormulaFunction& function = found->second;
  if (count < function.least)
    fail(ErrorKind::Invalid, "{} needs at least {} argument(s), not {}", syntax.text, function.least, count);
  if (count > function.most)
    fail(ErrorKind::Invalid, "{} takes at most {} argument(s), not {}", syntax.text, function.most, count);
}

/// The language's types are dynamic only in that branches may differ. So what the user of a value does to it, its
/// `Use`, is done inside each branch, and every node has one type.
class FormulaCompiler {
 public:
  FormulaCompiler(const RowMeta& fields, const Conventions& conventions)
      : fields_(fields), conventions_(conventions), functions_(all_functions(conventions)) {}

  Expression whole(const Syntax& formula, Type result) {
    check_calls(formula, functions_);
    return compile(formula, {.type = result, .is_result = true});
  }

 private:
  struct Use {
    Type type = Type::None;
    bool is_result = false;
  };

  Expression compile(const Syntax& syntax, Use use) {
    const std::vector<Syntax>& parts = syntax.children;
    if (syntax.kind == Kind::Call && !functions_.at(syntax.text).make) return conditional(syntax, use);
    if (syntax.kind == Kind::Operator && syntax.text == "/") {
      const Type type = use.type == Type::Number ? Type::Number : Type::BigNumber;
      const auto divide = [type](const Operands& in) { return long_quotient(in[0], in[1], type, in.field, in.errors); };
      return used(Expression::call(type, divide, {number(parts[0]), number(parts[1])}), use);
    }
    switch (syntax.kind) {
      case Kind::Number: return used(Expression::constant(Decimal::parse(syntax.text).value()), use);
      case Kind::Text: return used(Expression::constant(syntax.text), use);
      case Kind::Name: return used(field(syntax.text), use);
      case Kind::Operator: return used(operation(syntax), use);
      case Kind::Call: return used(call(syntax.text, parts), use);
      default: return Expression::null(use.type);
    }
  }

  Expression number(const Syntax& syntax) { return compile(syntax, {Type::BigNumber}); }

  Expression used(const Expression& value, Use use) const {
    if (!use.is_result) return coerce(value, use.type, conventions_);
    if (value.type() == use.type) return value;
    if (value.type() == Type::Boolean) {
      const auto refuse = [](bool /*truth*/) -> Str {
        fail(ErrorKind::Data, "a logical result needs a Boolean field");
      };
      return converted(lift(refuse)({value}), use.type, conventions_);
    }
    // Any number is a BigNumber by now, so an Integer shows as 7.0 (formula-text-of-values).
    return converted(is_numeric(value.type()) ? converted(value, Type::BigNumber, conventions_) : value, use.type,
                     conventions_);
  }

  Expression field(const std::string& name) const {
    const std::size_t index = fields_.index_of(name);
    const ValueMeta& meta = fields_[index];
    Expression value = Expression::field(index, meta.type);
    if (meta.type != Type::String || meta.trim == Trim::None) return value;
    return Expression::call(Type::String, [sides = meta.trim](const Operands& in) { return trim_texts(in[0], sides); },
                            {value});
  }

  Expression conditional(const Syntax& syntax, Use use) {
    const std::vector<Syntax>& parts = syntax.children;
    std::vector<Expression> branches;
    for (std::size_t i = 1; i < parts.size(); ++i) branches.push_back(compile(parts[i], use));
    if (syntax.text == "IFNA") {
      const Expression first = compile(parts[0], use);
      return choice(is_null(first), {first, branches[0]});
    }
    if (syntax.text == "IF") {
      if (parts.size() == 2) branches.push_back(used(Expression::constant(false), use));
      return choice(compile(parts[0], {Type::Boolean}), {branches[1], branches[0]});
    }
    const auto place = [count = std::ssize(branches)](Whole wanted) {
      if (wanted < 1 || wanted > count) fail(ErrorKind::Data, "CHOOSE has no value number {}", wanted);
      return wanted - 1;
    };
    return choice(lift(place)({compile(parts[0], {Type::Integer})}), branches);
  }

  /// Branches that still differ become text if one of them is, and else numbers.
  Expression choice(const Expression& selector, std::vector<Expression> branches) const {
    Type type = Type::None;
    for (const Expression& branch : branches) {
      if (type == Type::None || branch.type() == Type::String) type = branch.type();
      if (branch.type() != type && branch.type() != Type::None && type != Type::String) type = Type::BigNumber;
    }
    for (Expression& branch : branches) branch = coerce(branch, type, conventions_);
    return Expression::choice(selector, std::move(branches));
  }

  void list_joined(const Syntax& syntax, std::vector<Expression>& texts) {
    if (syntax.kind != Kind::Operator || syntax.text != "&") return texts.push_back(compile(syntax, {Type::String}));
    for (const Syntax& side : syntax.children) list_joined(side, texts);
  }

  Expression operation(const Syntax& syntax) {
    const std::vector<Syntax>& sides = syntax.children;
    const std::string& symbol = syntax.text;
    if (sides.size() == 1)
      return binary(Type::BigNumber, subtract)({Expression::constant(Decimal(0)), number(sides[0])});
    if (symbol == "^") return call("POWER", sides);
    if (symbol == "&") {
      std::vector<Expression> texts;
      list_joined(syntax, texts);
      return joined(std::move(texts));
    }
    if (const auto relation = relation_of(symbol)) {
      return formula_comparison(compile(sides[0], {}), *relation, compile(sides[1], {}), conventions_);
    }
    const auto additive = symbol == "+" ? add : subtract;
    return binary(Type::BigNumber,
                  symbol == "*" ? multiply_keeping_scale : additive)({number(sides[0]), number(sides[1])});
  }

  Expression call(std::string_view name, const std::vector<Syntax>& parts) {
    const FormulaFunction& function = functions_.at(name);
    std::vector<Expression> arguments;
    for (const Syntax& part : parts) {
      arguments.push_back(
          compile(part, {function.parameters[std::min(arguments.size(), function.parameters.size() - 1)]}));
    }
    return function.make(std::move(arguments));
  }

  const RowMeta& fields_;
  const Conventions& conventions_;
  FormulaFunctions functions_;
};

}

FormulaFunction::FormulaFunction(const Function& function, const std::vector<Value>& defaults)
    : FormulaFunction(function.parameters.size() - defaults.size(), function.parameters.size(), function.parameters,
                      [function, defaults](Arguments arguments) {
                        for (std::size_t missing = function.parameters.size() - arguments.size(); missing > 0;
                             --missing) {
                          arguments.push_back(Expression::constant(defaults[defaults.size() - missing]));
                        }
                        return function(std::move(arguments));
                      }) {}

Syntax read_formula(std::string_view text, const Conventions& conventions) {
  Syntax formula = parse_formula(text);
  check_calls(formula, all_functions(conventions));
  return formula;
}

Expression compile_formula(const Syntax& formula, const RowMeta& fields, Type result, const Conventions& conventions) {
  return FormulaCompiler(fields, conventions).whole(formula, result);
}

}
