#pragma once

#include "read/workbook.h"

namespace samovar::excel {

/// Columns map to fields by position. This notices when the names in a sheet show that to be wrong.
class HeaderCheck {
 public:
  /// `header` is where the first field's title should be.
  HeaderCheck(const std::vector<std::string>& fields, Place header);

  /// Takes the sheet's rows. Throws if the header has the fields' names in other columns (all of them, or most if it is
  /// short of a column), or if it is one of the next rows that has them.
  void see(const SheetRow& row);

 private:
  std::optional<std::size_t> find(const SheetRow& row, std::size_t field) const;

  const std::vector<std::string>& fields_;
  Place header_;
  bool is_settled_;
};

}
