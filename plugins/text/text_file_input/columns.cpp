#include "text_file_input/columns.h"

#include <algorithm>

namespace samovar::text {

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
