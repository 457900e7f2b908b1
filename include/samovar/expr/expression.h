#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "samovar/column.h"

namespace SAMOVAR_API samovar {

/// What a kernel in an expression works on. The columns are not lazy.
struct Operands {
  std::span<const Column> columns;
  std::size_t rows;
  const std::string& field;  ///< The name under which a failed row is reported.
  RowErrors& errors;

  const Column& operator[](std::size_t index) const { return columns[index]; }
};

using Kernel = std::function<Column(const Operands&)>;

/// The outcomes for which a comparison is true, as bits: less, equal, greater, and unordered for a NaN.
enum class Relation { Less = 1, Equal = 2, LessOrEqual = 3, Greater = 4, GreaterOrEqual = 6, NotEqual = 13 };

/// A typed tree of column kernels, which the expression languages compile to. Cheap to copy; for one thread.
/// A part that reads no field is computed once, when it is made, unless it fails.
class Expression {
 public:
  /// Making a tree with more nodes throws an Invalid error. A part that is used twice counts twice.
  static constexpr std::size_t max_nodes = 100'000;
  /// The values of `outcome`.
  static constexpr int has_value = 0, is_null = 1, has_failed = 2;

  static Expression field(std::size_t index, Type type);
  static Expression constant(const Value& value);
  static Expression null(Type type);
  /// A kernel without arguments is called for every batch, so it may read the clock.
  static Expression call(Type type, Kernel kernel, std::vector<Expression> arguments);
  /// `selector` is a Boolean, or an Integer from 0. Each branch is computed, and can fail, only on the rows that select
  /// it. A row that selects none is null. The branches have one type.
  static Expression choice(const Expression& selector, std::vector<Expression> branches);
  /// A Boolean, null if either side is. Both have one type.
  static Expression compare(const Expression& left, Relation relation, const Expression& right);
  /// An Integer that tells how `tried` ended. Its failures are not reported.
  static Expression outcome(const Expression& tried);

  Type type() const;
  /// Null unless the expression is a constant.
  const Value* value() const;
  bool is_field() const;

  /// `fields` have `rows` rows. A row that fails is reported under the name `field`, perhaps more than once.
  Column evaluate(std::span<const Column> fields, std::size_t rows, const std::string& field, RowErrors& errors) const;

 private:
  struct Node;
  explicit Expression(Node node);

  std::shared_ptr<Node> node_;
};

}
