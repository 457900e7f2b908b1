#pragma once

#include "samovar/expr/map_rows.h"

namespace samovar {

/// Calls `action` with a zero cell of a numeric type's kind.
template <class Action>
Column with_numeric_cell(Type type, Action action) {
  switch (type) {
    case Type::Integer: return action(std::int64_t{});
    case Type::Number: return action(double{});
    case Type::BigNumber: return action(DecimalCell{});
    default:
      fail(ErrorKind::Invalid, "this calculation needs an Integer, Number or BigNumber, not a {}", type_name(type));
  }
}

/// Maps operands of one numeric type with the matching overload of `operation`.
template <class Operation, class... Columns>
Column map_numbers(const Operation& operation, const Blame& blame, const Column& first, const Columns&... others) {
  return with_numeric_cell(first.type(), [&]<class Cell>(Cell /*kind*/) {
    return map_rows<Cell, std::conditional_t<true, Cell, Columns>...>(first.type(), blame, operation, first, others...);
  });
}

}
