#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// What the readers and writers of all workbook formats share. Rows and columns count from 0.
namespace samovar::excel {

enum class Format { Xls, Xlsx, Ods };

/// The most that any sheet has.
inline constexpr int max_rows = 1 << 20;
inline constexpr int max_columns = 1 << 14;

/// A cell's value. Dates are only read, and formulas and errors only written.
struct Cell {
  enum class Kind : std::uint8_t { Text, Number, Date, Boolean, Empty, Formula, Error };

  Kind kind = Kind::Empty;
  double number = 0;  ///< Of a Date, the wall time in milliseconds.
  std::string_view text{};

  bool is_blank() const { return kind == Kind::Empty || (kind == Kind::Text && text.empty()); }
};

struct Place {
  int row = 0;
  int column = 0;
};

std::string column_name(int column);
/// Such as "C4".
std::string place_name(Place place);
/// Accepts small letters and dollar signs.
std::optional<Place> parse_place(std::string_view name);

/// Sheet names ignore case.
std::optional<std::size_t> find_sheet(const std::vector<std::string>& names, std::string_view name);

/// Whether a number format shows a date or a time. `code` is empty for a built-in format.
bool is_date_format(int id, std::string_view code);

/// How a workbook counts days.
struct DaySerials {
  bool from_1904 = false;
  /// Kettle's JXL engine rounds to seconds, and puts a bare time on 1899-12-30 rather than on the 31st.
  bool as_jxl = false;

  /// A Date, or a Number if the serial stands for none.
  Cell date(double serial) const;
  /// Empty for a time before the workbook's first day or after the year 9999.
  std::optional<double> serial(std::int64_t wall) const;
};

}
