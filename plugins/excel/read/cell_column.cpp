#include "read/cell_column.h"

#include <algorithm>

#include "samovar/error.h"
#include "samovar/sdk/trim.h"

namespace samovar::excel {
namespace {

bool suits(Type cell, Type field) {
  if (field == Type::String || field == cell) return true;
  if (cell == Type::String)
    return field != Type::Boolean && field != Type::Date && field != Type::Integer && field != Type::Number;
  return cell == Type::Number && is_numeric(field);
}

void pad(ColumnBuilder& column, std::size_t rows) {
  while (column.size() < rows) column.append_null();
}

}

CellColumn::CellColumn(const ValueMeta& field, bool is_strict, const Conventions& conventions)
    : field_(field),
      is_strict_(is_strict),
      conventions_(conventions),
      cells_{ColumnBuilder(Type::String), ColumnBuilder(Type::Number), ColumnBuilder(Type::Date),
             ColumnBuilder(Type::Boolean)} {}

void CellColumn::add(std::size_t row, const Cell& cell, WallClock& clock) {
  if (cell.kind == Cell::Kind::Empty) return;
  ColumnBuilder& column = cells_[static_cast<std::size_t>(cell.kind)];
  pad(column, row);
  switch (cell.kind) {
    case Cell::Kind::Text: return column.append_text(trim_text(cell.text, field_.trim));
    case Cell::Kind::Number: return column.append_cell(cell.number);
    case Cell::Kind::Date: return column.append_cell(clock.instant(static_cast<std::int64_t>(cell.number)));
    default: return column.append_cell(cell.number != 0);
  }
}

ValueMeta CellColumn::as_read(Type type) const {
  return {field_.name,           type, -1, -1, field_.mask, field_.decimal_symbol, field_.grouping_symbol,
          field_.currency_symbol};
}

Column CellColumn::convert(const Column& cells, std::size_t kind, RowErrors& errors) {
  if (cells.type() == field_.type) return cells;
  if (is_strict_ && !suits(cells.type(), field_.type)) {
    const Formatter shown({.type = cells.type()}, conventions_);
    for (std::size_t row = 0; row < cells.size(); ++row) {
      if (cells.is_null(row)) continue;
      errors.add(row, field_.name,
                 fmt::format("field {}: the cell holds the {} {}, but strict types ask for {}", quote(field_.name),
                             type_name(cells.type()), quote(shown.format(cells.value(row))), type_name(field_.type)));
    }
  }
  // Made on first need, since a field's mask may suit only the kind of cell that it meets.
  std::optional<Converter>& converter = converters_[kind];
  if (!converter) converter.emplace(as_read(cells.type()), field_.type, conventions_);
  return converter->convert(cells, errors);
}

Column CellColumn::finish(std::size_t rows, RowErrors& errors) {
  std::vector<Column> kinds;
  for (std::size_t kind = 0; kind < cells_.size(); ++kind) {
    if (cells_[kind].size() == 0) continue;
    pad(cells_[kind], rows);
    kinds.push_back(convert(cells_[kind].finish(), kind, errors));
  }
  if (kinds.size() <= 1) return kinds.empty() ? Column::constant(field_.type, {}, rows) : kinds.front();
  ColumnBuilder merged(field_.type);
  for (std::size_t row = 0; row < rows; ++row) {
    merged.append_from(
        *std::find_if(kinds.begin(), kinds.end() - 1, [row](const Column& one) { return !one.is_null(row); }), row);
  }
  return merged.finish();
}

}
