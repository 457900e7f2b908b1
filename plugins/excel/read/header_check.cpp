#include "read/header_check.h"

#include "samovar/sdk/strings.h"

namespace samovar::excel {
namespace {

constexpr int rows_searched = 20;

}

HeaderCheck::HeaderCheck(const std::vector<std::string>& fields, Place header)
    : fields_(fields), header_(header), is_settled_(fields.size() < 2) {}

std::optional<std::size_t> HeaderCheck::find(const SheetRow& row, std::size_t field) const {
  const auto has_name = [&](std::size_t column) {
    return equals_ignoring_case(strip(row.at(column).text), strip(fields_[field]));
  };
  if (const std::size_t own = static_cast<std::size_t>(header_.column) + field; has_name(own)) return own;
  for (std::size_t column = 0; column < row.cells.size(); ++column) {
    if (has_name(column)) return column;
  }
  return {};
}

void HeaderCheck::see(const SheetRow& row) {
  if (is_settled_ || row.index < header_.row || row.index > header_.row + rows_searched) return;
  std::size_t found = 0;
  std::string misplaced;
  for (std::size_t field = 0; field < fields_.size(); ++field) {
    const std::optional<std::size_t> column = find(row, field);
    if (!column) continue;
    ++found;
    if (const int own = header_.column + static_cast<int>(field);
        static_cast<int>(*column) != own && misplaced.empty()) {
      misplaced = fmt::format("the field {} is read from column {}, but the header has it in column {}",
                              quote(fields_[field]), column_name(own), column_name(static_cast<int>(*column)));
    }
  }
  if (row.index == header_.row) {
    is_settled_ = 2 * found > fields_.size();
    const bool lacks_column = row.at(static_cast<std::size_t>(header_.column) + fields_.size() - 1).is_blank();
    if (!misplaced.empty() && (found == fields_.size() || (is_settled_ && lacks_column))) {
      fail(ErrorKind::Data, "{}; columns are read by position, so order the fields as the sheet does", misplaced);
    }
  } else if (found == fields_.size()) {
    fail(ErrorKind::Data, "the header is in row {}, not in row {}; set the sheet's start row to {}", row.index + 1,
         header_.row + 1, row.index);
  }
}

}
