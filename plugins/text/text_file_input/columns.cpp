#include "text_file_input/columns.h"

#include <algorithm>
#include <array>

#include "samovar/sdk/gather.h"

namespace samovar::text {

Column repeat_values(const Column& column, Value& last) {
  Selection rows(column.size());
  std::uint32_t source = 0;
  for (std::uint32_t row = 0; row < column.size(); ++row) rows[row] = source = column.is_null(row) ? source : row + 1;
  Column filled = gather(concat(std::array{Column::constant(column.type(), last, 1), column}), rows);
  last = filled.value(filled.size() - 1);
  return filled;
}

Column count_errors(const Piece& piece) {
  ColumnBuilder builder(Type::Integer, piece.rows);
  const std::span<std::int64_t> counts = builder.cells<std::int64_t>();
  std::fill(counts.begin(), counts.end(), 0);
  for (const RowError& error : piece.errors.list()) ++counts[error.row];
  return builder.finish();
}

Column join_errors(const Piece& piece, std::string RowError::*part, char separator) {
  ColumnBuilder builder(Type::String);
  auto error = piece.errors.list().begin();
  for (std::size_t row = 0; row < piece.rows; ++row) {
    std::string text;
    for (; error != piece.errors.list().end() && error->row == row; ++error) {
      if (!text.empty()) text += separator;
      text += (*error).*part;
    }
    builder.append_text(text);
  }
  return builder.finish();
}

}
