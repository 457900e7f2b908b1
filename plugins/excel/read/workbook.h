#pragma once

#include <deque>
#include <functional>

#include "containers/workbook_file.h"

namespace samovar::excel {

/// One row of a sheet. Its texts are valid UTF-8, and last until the visit returns.
struct SheetRow {
  int index = -1;
  std::vector<Cell> cells;
  double progress = 0;  ///< Through the sheet, from 0 to 1, if known.

  void set(int column, const Cell& cell) {
    const auto place = static_cast<std::size_t>(column);
    if (place >= cells.size()) cells.resize(place + 1);
    cells[place] = cell;
  }
  Cell at(std::size_t column) const { return column < cells.size() ? cells[column] : Cell(); }
};

/// A workbook being read. A formula gives its cached value, and an error cell is empty.
class Workbook {
 public:
  /// Returns whether to go on.
  using Visit = std::function<bool(const SheetRow& row)>;

  virtual ~Workbook() = default;
  virtual std::vector<std::string> sheet_names() = 0;
  /// Visits the rows that the file holds, in ascending order.
  virtual void read(std::size_t sheet, const Visit& visit) = 0;
};

std::unique_ptr<Workbook> read_xlsx(std::unique_ptr<ZipReader> zip);
std::unique_ptr<Workbook> read_ods(const ZipReader& zip);
/// `encoding` is for the text of Excel 95, if not in the code page that the file states.
std::unique_ptr<Workbook> read_xls(std::string_view file, bool as_jxl, const std::string& encoding);

/// "2024-06-01", with or without "T08:30:00.5", as a Date. Throws if it is neither.
Cell iso_date(std::string_view text);
/// Throws if it is none.
Cell stored_number(std::string_view text);
/// Throws unless the text is UTF-8.
Cell stored_text(std::string_view text);

}
