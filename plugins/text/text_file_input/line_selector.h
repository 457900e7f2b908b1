#pragma once

#include <string>
#include <vector>

#include "reader/tokenizer.h"
#include "text_file_input/settings.h"

namespace samovar::text {

/// Picks the rows from a file's records: applies the filters, drops footers and page furniture, and joins wrapped
/// lines.
class LineSelector {
 public:
  LineSelector(const LineLayout& layout, const Context& context);

  std::size_t document_header_lines() const { return document_header_; }
  std::size_t header_lines() const { return header_; }
  /// The first header has been taken.
  void start_file() {
    page_place_ = header_;
    margin_lines_ = 0;
  }
  /// The file's dropped lines that Kettle counts as input: those around each page, or else the first of the footer.
  std::size_t margin_lines() const { return margin_lines_; }

  /// Applies the filters alone. Returns false if one of them ends the file.
  bool filter(Records& records) const;
  /// As in RecordHandler.
  bool selects_in_order() const { return footer_ > 0 || row_lines_ > 1 || page_rows_ > 0; }
  bool select(Records& records, const Dialect& dialect);

 private:
  enum class Verdict { Keep, Drop, Stop };

  Verdict judge(std::string_view line) const;
  std::vector<Record> pick_lines(Records& records, bool is_last);
  void join_wrapped(Records& records, const Dialect& dialect) const;

  std::vector<LineFilter> filters_;  ///< Their texts are decoded and expanded.
  std::size_t document_header_;
  std::size_t header_;
  std::size_t footer_;
  std::size_t row_lines_;
  std::size_t page_rows_;       ///< 0 without pages.
  std::size_t page_place_ = 0;  ///< Counts header lines, rows and footer lines.
  std::size_t margin_lines_ = 0;
};

}
