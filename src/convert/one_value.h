#pragma once

#include "samovar/column.h"

namespace samovar {

/// Runs a column conversion, `convert(values, errors)`, on one value, and throws if that fails.
template <class Convert>
Value convert_one(Type type, const Value& value, Convert convert) {
  RowErrors errors;
  const Column result = convert(Column::constant(type, value, 1), errors);
  errors.throw_first();
  return result.value(0);
}

}
