#include "text_file_input/columns.h"

#include <algorithm>

namespace samovar::text {

Column null_where_equal(const Column& texts, std::string_view null_if) {
  const std::span<const Text> cells = texts.cells<Text>();
  ColumnBuilder builder(Type::String, cells.size());
  builder.share_buffers(texts);
  builder.inherit_nulls(texts);
  std::copy(cells.begin(), cells.end(), builder.cells<Text>().begin());
  for (std::size_t row = 0; row < cells.size(); ++row) {
    if (cells[row].view() == null_if) builder.set_null(row);
  }
  return builder.finish();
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
