#pragma once

#include <functional>

#include "samovar/expr/map_rows.h"
#include "samovar/sdk/conventions.h"

namespace samovar {

/// One compiled conversion between two types.
using Conversion = std::function<Column(const Column& values, const Blame& blame)>;

/// A conversion to `type` that calls `map(arena, cell)` for each value.
template <class Cell, class Map>
Conversion for_cells(Type type, Map map) {
  return [type, map](const Column& values, const Blame& blame) {
    return map_rows<Cell>(type, blame, std::cref(map), values);
  };
}

Conversion to_text(const ValueMeta& field, const Conventions& conventions);

}
