#include "samovar/sdk/repeating.h"

#include <array>

#include "samovar/sdk/gather.h"

namespace samovar {

Column repeat_values(const Column& values, Value& last, Gaps gaps) {
  if (gaps == Gaps::None || values.size() == 0) return values;
  const bool fills_empty = gaps == Gaps::NullsAndEmptyTexts && values.type() == Type::String;
  Selection rows(values.size());
  std::uint32_t source = 0;  // Counts `last` as 0.
  for (std::uint32_t row = 0; row < values.size(); ++row) {
    const bool is_gap = values.is_null(row) || (fills_empty && values.cells<Text>()[row].empty());
    rows[row] = source = is_gap ? source : row + 1;
  }
  Column filled = gather(concat(std::array{Column::constant(values.type(), last, 1), values}), rows);
  last = filled.value(filled.size() - 1);
  return filled;
}

}
