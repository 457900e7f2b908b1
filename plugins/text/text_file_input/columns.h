#pragma once

#include "reader/record_reader.h"

/// What Text file input does to columns beyond converting them.
namespace samovar::text {

/// Makes null of the texts that equal `null_if` exactly.
Column null_where_equal(const Column& texts, std::string_view null_if);

/// For each row, the number of its errors, and one part of each of them. The errors are in row order.
Column count_errors(const Piece& piece);
Column join_errors(const Piece& piece, std::string RowError::*part, char separator);

}
