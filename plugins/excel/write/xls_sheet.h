#pragma once

#include <unordered_map>

#include "containers/biff.h"
#include "write/editor.h"
#include "write/xls_formula.h"

namespace samovar::excel {

/// Whole records, each with its header.
class Records {
 public:
  using Iterator = std::vector<std::string>::iterator;

  std::vector<std::string> all;

  /// The end if there is none.
  Iterator find(Id id);
  bool has(Id id) { return find(id) != all.end(); }
  std::vector<std::string*> select(Id id);
  /// Throws if there is none.
  std::string& first(Id id);
  /// The first record that is of one of those kinds, or the end.
  Iterator find_any(std::initializer_list<Id> ids);
  /// After the last of its kind, or else before the first `before` record or at the end.
  void add(std::string record, Id before);
  void erase(Id id);
};

/// The workbook's table of texts. Those that it had keep their records, and so their formatting.
class SharedTexts {
 public:
  explicit SharedTexts(std::string_view old_record);

  U32 add(std::string_view text);
  std::string records() const;

 private:
  void continue_record();

  std::string records_;
  std::size_t last_record_ = 0;
  U32 count_ = 0;
  U32 uses_ = 0;
  std::unordered_map<std::string, U32> numbers_;
};

/// A sheet's records, without the indexes that hold positions in the file.
struct XlsSheet {
  /// A blank one.
  XlsSheet();
  XlsSheet(std::string_view stream, const Record& listing);

  bool holds(Id id) const;
  int used_rows(bool needs_cell) const;
  void write(const Block& block, SharedTexts& texts, const SheetLinks& links);
  void set_width(int column, int width);
  void select(bool is_selected);
  void append_to(std::string& stream) const;

  std::string name;
  U16 state = 0;     ///< The low byte says if it is hidden, and the high one if it is no worksheet.
  Records head;      ///< Up to the Dimensions record.
  std::string body;  ///< Rows and cells.
  Records tail;
};

inline constexpr int default_xls_style = 15;

}
