#pragma once

#include <span>
#include <string>
#include <vector>

#include "samovar/column.h"

namespace samovar {

/// The text of some rows.
struct Lines {
  Buffer bytes;
  std::vector<std::size_t> starts;  ///< Of each line, and then the end of the last.

  std::string_view text(std::size_t first, std::size_t count) const {
    return {bytes.data() + starts[first], starts[first + count] - starts[first]};
  }
};

struct LineSyntax {
  std::string separator{};
  std::string enclosure{};
  std::string line_end{};
  bool encloses_all = false;          ///< But never an empty value.
  bool encloses_marks = false;        ///< Values that hold the separator or the enclosure.
  bool encloses_line_breaks = false;  ///< Only together with `encloses_marks`.

  bool needs_enclosure(std::string_view value) const;
  /// Writes the value in enclosures, with those inside it doubled, and returns the end.
  char* enclose(std::string_view value, char* out) const;
  std::size_t most_enclosed_size(std::size_t size) const { return 2 * (size + enclosure.size()); }
};

/// Joins columns of Text cells into lines.
Lines join_lines(std::span<const Column> columns, std::size_t rows, const LineSyntax& syntax);

}
