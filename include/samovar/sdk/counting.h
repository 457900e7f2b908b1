#pragma once

#include <numeric>
#include <string>

#include "samovar/sdk/convert.h"

/// For steps that add a row number or a count.
namespace SAMOVAR_API samovar {

/// An Integer field as Kettle's steps make it for that.
inline ValueMeta counter_field(std::string name, const Conventions& conventions) {
  return {std::move(name), Type::Integer, 10, 0, default_mask(Type::Integer, conventions)};
}

/// `size` Integers, counting up from `first`.
inline Column counting_column(std::int64_t first, std::size_t size) {
  ColumnBuilder numbers(Type::Integer, size);
  const auto cells = numbers.cells<std::int64_t>();
  std::iota(cells.begin(), cells.end(), first);
  return numbers.finish();
}

}
