#pragma once

#include <functional>

#include "containers/workbook_file.h"

namespace samovar::excel {

/// Underlines, colours, alignments and rotations are numbered as in the xls format.
struct Font {
  std::string name = "Arial";
  int size = 10;
  bool is_bold = false;
  bool is_italic = false;
  int underline = 0;
  int colour = 8;
};

/// Changes to a style. What is empty or 0 stays as it was.
struct Look {
  std::string format{};
  std::optional<Font> font{};
  int fill = 0;
  int alignment = 0;
  int rotation = 0;
};

/// An Empty cell leaves the value that was there, and one without a style leaves the style.
struct NewCell {
  Cell value{};
  std::optional<int> style{};
  std::string_view link{};
  std::string_view comment{};
  std::string_view author{};
};

/// Adjacent rows to write into a sheet.
struct Block {
  Place start{};
  int rows = 0;
  int columns = 0;
  /// Gives each row in turn, valid until the next call.
  std::function<std::span<const NewCell>()> next_row{};
  /// The sheet's rows from `pushed_row` on first move down by `push`.
  int pushed_row = 0;
  int push = 0;
  bool keeps_styles = false;  ///< Of the cells that exist.
  bool has_comments = false;
  std::vector<int> widths{};  ///< In characters, for each column, or none.
  int first_row_height = 0;   ///< In twentieths of a point, or 0.

  int moved(int row) const { return row >= pushed_row ? row + push : row; }
};

/// A workbook being changed. It keeps all that it is not told to change, or throws an Unsupported error that names it.
class Editor {
 public:
  virtual ~Editor() = default;

  virtual std::vector<std::string> sheet_names() = 0;
  /// Puts a blank sheet, or a copy of `model`, at `index`, which may be just past the last sheet.
  virtual void make_sheet(std::size_t index, const std::string& name, std::optional<std::size_t> model) = 0;
  virtual void hide(std::size_t sheet) = 0;
  virtual void activate(std::size_t sheet) = 0;
  virtual void protect(std::size_t sheet, int password_hash) = 0;

  /// One more than the last row that has a cell or, unless `needs_cell`, a format of its own.
  virtual int used_rows(std::size_t sheet, bool needs_cell) = 0;
  /// The styles of the cells that exist in a row, by column.
  virtual std::vector<std::optional<int>> styles_in(std::size_t sheet, int row) = 0;
  /// Without a base, the default style is changed.
  virtual int restyle(std::optional<int> base, const Look& look) = 0;
  virtual DaySerials serials() = 0;

  /// Writes the workbook with the block in that sheet. This is the last call, and does not finish the sink.
  virtual void save(std::size_t sheet, const Block& block, ByteSink& sink) = 0;
};

/// Without an archive or a file, both start a workbook that has no sheet.
std::unique_ptr<Editor> edit_xlsx(std::unique_ptr<ZipReader> zip);
std::unique_ptr<Editor> edit_xls(std::string file);

[[noreturn]] inline void refuse_push(std::string_view holding) {
  fail(ErrorKind::Unsupported, "pushing rows down in a workbook that holds {} is not supported; overwrite or append",
       holding);
}

[[noreturn]] inline void refuse_overwrite(Place place) {
  fail(ErrorKind::Unsupported, "cell {} holds a formula that other cells share; overwriting it is not supported",
       place_name(place));
}

}
