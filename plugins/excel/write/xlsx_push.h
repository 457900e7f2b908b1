#pragma once

#include "write/xlsx_parts.h"

namespace samovar::excel {

/// Makes the references in one part of an xlsx workbook follow the rows that a block pushes down.
class ReferenceMover {
 public:
  /// `sheet` is the block's. References that name no sheet follow only in that sheet's own part.
  ReferenceMover(const Block& block, std::string sheet, bool is_own_part)
      : block_(block), sheet_(std::move(sheet)), is_own_part_(is_own_part) {}

  /// For each row in order, with the index that it had. Shared formulas become single ones, since they may now differ.
  void move_row(Node row, int index);
  /// For all else: names, merged cells, links, conditional formats and validations.
  void move_ranges(Node root) const;
  /// Whether a formula in or below the node refers to the sheet by its name.
  bool names_sheet(Node root) const;

 private:
  std::string moved(std::string_view formula) const;
  std::string single_formula(Node formula, Place place);

  const Block& block_;
  std::string sheet_;
  bool is_own_part_;
  std::map<int, std::pair<Place, std::string>> shared_;  ///< The first cell of each shared formula, and its text.
};

}
