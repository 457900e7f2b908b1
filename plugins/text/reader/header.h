#pragma once

#include <string>
#include <vector>

#include "reader/tokenizer.h"

/// Holds the start of a file against the fields that a step declares, so that a file of another shape is refused by
/// its cause and never read into shifted or empty columns.
namespace samovar::text {

using Names = std::vector<std::string>;

/// The start of a delimited file.
struct Opening {
  /// How many records after the header are looked at.
  static constexpr std::size_t look_ahead = 20;

  std::string path{};
  Records header{};  ///< Without records if the step declares no header.
  Records rows{};
  std::int64_t rows_line = 1;
};

/// Throws if the file has another separator, or if the declared names stand below the header. Returns the column names
/// in the header line that fits best, or none if there is no header.
Names check_opening(const Opening& opening, const Dialect& dialect, const Names& fields);

inline constexpr std::size_t no_column = UINT32_MAX;

/// 0, 1, 2 and so on.
std::vector<std::size_t> match_by_position(std::size_t fields);
/// The column of each field: that of its name, else the next one whose name is unknown (csv-input-header-names).
std::vector<std::size_t> match_by_name(const Names& columns, const Names& fields);

/// For a step that reads by position: throws if the header has the declared names in other places.
void check_order(const std::string& path, const Names& columns, const Names& fields);

}
