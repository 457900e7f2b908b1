#include "samovar/expr/expression.h"

#include <algorithm>

#include "samovar/error.h"
#include "samovar/expr/map_rows.h"
#include "samovar/sdk/compare.h"
#include "samovar/sdk/gather.h"

namespace samovar {
namespace {

/// The rows that a node is computed on. Its result and its errors number them from 0.
struct Scope {
  std::span<const Column> fields;
  std::size_t rows;
  const std::string& field;
  const Selection* chosen = nullptr;  ///< Their numbers in `fields`, unless they are all.
};

template <class Cell>
Selection rows_selecting(const Column& selector, Cell wanted) {
  const auto cells = selector.cells<Cell>();
  Selection rows(cells.size());
  std::size_t count = 0;
  for (std::uint32_t row = 0; row < cells.size(); ++row) {
    rows[count] = row;
    count += static_cast<std::size_t>(cells[row] == wanted);
  }
  rows.resize(count);
  if (wanted == Cell{} && selector.validity() != nullptr) {
    std::erase_if(rows, [&](std::uint32_t row) { return selector.is_null(row); });
  }
  return rows;
}

void scatter(const Column& values, const Selection& rows, ColumnBuilder& result) {
  result.share_buffers(values);
  with_cell(result.type(), [&]<class Cell>(Cell /*kind*/) {
    const Cell* from = values.cells<Cell>().data();
    Cell* to = result.cells<Cell>().data();
    for (const std::uint32_t row : rows) to[row] = *from++;
  });
  if (values.validity() == nullptr) return;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (values.is_null(i)) result.set_null(rows[i]);
  }
}

/// The number of the outcome's bit in a Relation.
template <class Cell>
int outcome_bit(const Cell& a, const Cell& b) {
  if constexpr (std::is_same_v<Cell, double>) {
    return 3 - 3 * static_cast<int>(a < b) - 2 * static_cast<int>(a == b) - static_cast<int>(a > b);
  } else {
    return compare_cells(a, b) + 1;
  }
}

Column compare_columns(const Operands& sides, Relation relation) {
  const Blame blame{sides.errors, sides.field};
  if (sides[0].type() == Type::String && (relation == Relation::Equal || relation == Relation::NotEqual)) {
    const auto test = [wanted = relation == Relation::Equal](Arena&, const Text& a, const Text& b) {
      return (a == b) == wanted;
    };
    return map_rows<Text, Text>(Type::Boolean, blame, test, sides[0], sides[1]);
  }
  return with_cell(sides[0].type(), [&]<class Cell>(Cell /*kind*/) {
    const auto test = [bits = static_cast<int>(relation)](Arena&, const Cell& a, const Cell& b) {
      return (bits >> outcome_bit(a, b) & 1) != 0;
    };
    return map_rows<Cell, Cell>(Type::Boolean, blame, test, sides[0], sides[1]);
  });
}

}

struct Expression::Node {
  enum class Kind { Field, Constant, Call, Choice, Outcome };

  Kind kind;
  Type type;
  std::vector<Expression> children{};  ///< Of a choice: the branches, then the selector.
  Kernel kernel{};
  std::size_t index = 0;
  Value value{};
  Column repeated{};  ///< The constant, for as many rows as were ever asked for.
  std::size_t nodes = 1;

  Column compute(const Scope& scope, RowErrors& errors) {
    switch (kind) {
      case Kind::Field:
        return (scope.chosen != nullptr ? gather(scope.fields[index], *scope.chosen) : scope.fields[index])
            .resolve(errors);
      case Kind::Constant:
        if (repeated.size() < scope.rows) repeated = Column::constant(type, value, scope.rows);
        return repeated.slice(0, scope.rows);
      case Kind::Choice: return choose(scope, errors);
      case Kind::Outcome: return attempt(scope);
      case Kind::Call: break;
    }
    std::vector<Column> columns;
    columns.reserve(children.size());
    for (const Expression& child : children) columns.push_back(child.node_->compute(scope, errors));
    return kernel({columns, scope.rows, scope.field, errors});
  }

  Column compute_on(const Selection& rows, const Scope& scope, RowErrors& errors) {
    Selection composed;
    if (scope.chosen != nullptr && kind != Kind::Constant) {
      composed = rows;
      for (std::uint32_t& row : composed) row = (*scope.chosen)[row];
    }
    const std::size_t known = errors.list().size();
    Column values =
        compute({scope.fields, rows.size(), scope.field, scope.chosen != nullptr ? &composed : &rows}, errors);
    for (RowError& error : std::span(errors.list()).subspan(known)) error.row = rows[error.row];
    return values;
  }

  Column choose(const Scope& scope, RowErrors& errors) {
    const Column selector = children.back().node_->compute(scope, errors);
    const std::size_t branches = children.size() - 1;
    ColumnBuilder result(type, scope.rows);
    result.inherit_nulls(selector);
    for (std::size_t branch = 0; branch < branches; ++branch) {
      const Selection rows = selector.type() == Type::Boolean
                                 ? rows_selecting(selector, branch == 1)
                                 : rows_selecting(selector, static_cast<std::int64_t>(branch));
      Node& node = *children[branch].node_;
      if (rows.size() == scope.rows) return node.compute(scope, errors);
      if (!rows.empty()) scatter(node.compute_on(rows, scope, errors), rows, result);
    }
    for (std::size_t row = 0; selector.type() == Type::Integer && row < scope.rows; ++row) {
      if (static_cast<std::size_t>(selector.cells<std::int64_t>()[row]) >= branches) result.set_null(row);
    }
    return result.finish();
  }

  Column attempt(const Scope& scope) {
    RowErrors caught;
    const Column values = children[0].node_->compute(scope, caught);
    ColumnBuilder result(Type::Integer, scope.rows);
    const auto cells = result.cells<std::int64_t>();
    for (std::size_t row = 0; row < scope.rows; ++row) cells[row] = values.is_null(row) ? is_null : has_value;
    for (const RowError& error : caught.list()) cells[error.row] = has_failed;
    return result.finish();
  }
};

Expression::Expression(Node node) : node_(std::make_shared<Node>(std::move(node))) {
  const std::vector<Expression>& children = node_->children;
  for (const Expression& child : children) node_->nodes += child.node_->nodes;
  if (node_->nodes > max_nodes) fail(ErrorKind::Invalid, "the expression has more than {} operations", max_nodes);

  const auto varies = [](const Expression& child) { return child.value() == nullptr; };
  if (children.empty() || std::any_of(children.begin(), children.end(), varies)) return;
  RowErrors errors;
  const Column result = evaluate({}, 1, {}, errors);
  if (errors.empty()) *node_ = {.kind = Node::Kind::Constant, .type = type(), .value = result.value(0)};
}

Expression Expression::field(std::size_t index, Type type) {
  return Expression({.kind = Node::Kind::Field, .type = type, .index = index});
}

Expression Expression::constant(const Value& value) {
  return Expression({.kind = Node::Kind::Constant, .type = value.type(), .value = value});
}

Expression Expression::null(Type type) { return Expression({.kind = Node::Kind::Constant, .type = type}); }

Expression Expression::call(Type type, Kernel kernel, std::vector<Expression> arguments) {
  return Expression(
      {.kind = Node::Kind::Call, .type = type, .children = std::move(arguments), .kernel = std::move(kernel)});
}

Expression Expression::choice(const Expression& selector, std::vector<Expression> branches) {
  const Type type = branches.front().type();
  branches.push_back(selector);
  return Expression({.kind = Node::Kind::Choice, .type = type, .children = std::move(branches)});
}

Expression Expression::compare(const Expression& left, Relation relation, const Expression& right) {
  return call(Type::Boolean, [relation](const Operands& sides) { return compare_columns(sides, relation); },
              {left, right});
}

Expression Expression::outcome(const Expression& tried) {
  return Expression({.kind = Node::Kind::Outcome, .type = Type::Integer, .children = {tried}});
}

Type Expression::type() const { return node_->type; }

const Value* Expression::value() const { return node_->kind == Node::Kind::Constant ? &node_->value : nullptr; }

bool Expression::is_field() const { return node_->kind == Node::Kind::Field; }

Column Expression::evaluate(std::span<const Column> fields, std::size_t rows, const std::string& field,
                            RowErrors& errors) const {
  return rows == 0 ? ColumnBuilder(type()).finish() : node_->compute({fields, rows, field}, errors);
}

}
