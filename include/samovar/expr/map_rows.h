#pragma once

#include <string>
#include <string_view>
#include <tuple>

#include "samovar/column.h"
#include "samovar/error.h"

namespace samovar {

/// Where a kernel reports the rows that fail, and the field that it blames.
struct Blame {
  RowErrors& errors;
  std::string_view field;

  void add(std::size_t row, std::string_view cause) const {
    errors.add(row, std::string(field), fmt::format("field {}: {}", quote(field), cause));
  }
};

/// A column of `type` from `map(arena, cells...)`, for each row in which no argument is null. `Cells` are the
/// arguments' kinds. A Data error from `map` fails that row alone.
template <class... Cells, class Map, class... Columns>
Column map_rows(Type type, const Blame& blame, Map map, const Columns&... arguments) {
  const std::size_t size = std::get<0>(std::tie(arguments...)).size();
  ColumnBuilder result(type, size);
  (result.inherit_nulls(arguments), ...);
  const auto fill = [&](auto* cells, const Cells*... inputs) {
    for (std::size_t first = 0; first < size; first += 64) {
      const std::uint64_t valid =
          ((arguments.validity() != nullptr ? arguments.validity()[first / 64] : ~std::uint64_t{0}) & ...);
      for (std::size_t row = first, end = std::min(size, first + 64); row < end; ++row) {
        if ((valid >> (row % 64) & 1) == 0) continue;
        try {
          cells[row] = map(result.arena(), inputs[row]...);
        } catch (const Error& error) {
          if (error.kind() != ErrorKind::Data) throw;
          blame.add(row, error.cause());
          result.set_null(row);
        }
      }
    }
  };
  fill(result.cells<std::invoke_result_t<Map&, Arena&, const Cells&...>>().data(),
       arguments.template cells<Cells>().data()...);
  return result.finish();
}

}
