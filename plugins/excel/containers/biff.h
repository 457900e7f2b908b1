#pragma once

#include <optional>
#include <vector>

#include "containers/bytes.h"

/// The records of an xls workbook stream, as [MS-XLS] describes them.
namespace samovar::excel {

enum class Id : U16 {
  Formula = 0x006,
  Eof = 0x00A,
  Protect = 0x012,
  Password = 0x013,
  SheetLinks = 0x017,
  Name = 0x018,
  Note = 0x01C,
  Date1904 = 0x022,
  FilePass = 0x02F,
  Font = 0x031,
  Continue = 0x03C,
  Window1 = 0x03D,
  CodePage = 0x042,
  DefaultColumnWidth = 0x055,
  Uncalculated = 0x05E,
  ColumnInfo = 0x07D,
  BoundSheet = 0x085,
  MulRk = 0x0BD,
  MulBlank = 0x0BE,
  RichLabel = 0x0D6,
  DbCell = 0x0D7,
  Xf = 0x0E0,
  MergedCells = 0x0E5,
  DrawingGroup = 0x0EB,
  Drawing = 0x0EC,
  Strings = 0x0FC,
  SharedLabel = 0x0FD,
  StringIndex = 0x0FF,
  TabIds = 0x13D,
  SupportingBook = 0x1AE,
  ConditionalFormats = 0x1B0,
  Validations = 0x1B2,
  Link = 0x1B8,
  CodeName = 0x1BA,
  Dimensions = 0x200,
  Blank = 0x201,
  Number = 0x203,
  Label = 0x204,
  BoolError = 0x205,
  FormulaText = 0x207,
  Row = 0x208,
  Index = 0x20B,
  ArrayFormula = 0x221,
  DataTable = 0x236,
  Window2 = 0x23E,
  Rk = 0x27E,
  Style = 0x293,
  Format = 0x41E,
  SharedFormula = 0x4BC,
  LinkTip = 0x800,
  Bof = 0x809,
};

inline constexpr U16 biff8 = 0x600;
inline constexpr std::size_t largest_record = 8224;

struct Record {
  Id id;
  std::string_view data;
  std::string_view whole;  ///< With its header and the Continue records after it.

  U16 word(std::size_t at) const { return field_at<U16>(data, at); }
};

/// The record at the start of `bytes`, which move past it.
Record take_record(std::string_view& bytes);
std::string make_record(Id id, std::string_view data);

/// Goes through the workbook's globals or one sheet, up to its Eof record. A chart inside a sheet comes as one record.
class Substream {
 public:
  Substream(std::string_view stream, std::size_t offset);
  std::optional<Record> next();

 private:
  std::string_view rest_;
  bool has_begun_ = false;
  bool has_ended_ = false;
};

/// Whether the record holds one cell or a run of them, starting with row, column and style.
bool holds_cells(Id id);
/// The Rk or Blank records that a MulRk or MulBlank record stands for.
std::string single_cells(const Record& run);

/// Reads the texts of a record, which may go on in Continue records.
class TextReader {
 public:
  TextReader(const Record& record, std::size_t offset);

  bool at_end() const { return data_.empty() && rest_.empty(); }
  /// A text whose length comes first, in that many bytes.
  std::string unicode(std::size_t length_size);
  /// The same for Excel 95, in the workbook's code page.
  std::string bytes(std::size_t length_size) { return take(number(length_size)); }

 private:
  std::string take(std::size_t size);
  std::size_t number(std::size_t size);
  void refill();

  std::string_view data_;
  std::string_view rest_;
};

/// A text for TextReader::unicode.
std::string unicode_text(std::string_view text, std::size_t length_size);

}
