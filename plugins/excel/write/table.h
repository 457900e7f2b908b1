#pragma once

#include "samovar/sdk/batch_store.h"
#include "samovar/sdk/calendar.h"
#include "samovar/sdk/context.h"
#include "samovar/sdk/convert.h"
#include "write/editor.h"

namespace samovar::excel {

struct OutputField {
  std::string name{};
  std::string title{};
  std::string format{};
  bool is_formula = false;
  std::string link_field{};
  std::string comment_field{};
  std::string author_field{};
};

struct Limits {
  int rows;
  int columns;
  std::string_view name;

  static Limits of(Format format) {
    return format == Format::Xls ? Limits{1 << 16, 256, "xls"} : Limits{max_rows, max_columns, "xlsx"};
  }
};

/// How a table's rows become cells.
struct TableLook {
  bool has_header = false;
  bool has_footer = false;
  bool writes_null_as_text = false;
  std::vector<std::optional<int>> title_styles{};  ///< Both by field.
  std::vector<std::optional<int>> styles{};
};

/// The rows that are bound for one sheet, kept within the memory budget until the workbook is written.
class Table {
 public:
  Table(StepContext& context, std::vector<OutputField> fields, bool measures_widths);

  /// Without listed fields, all are written.
  void bind(const RowMeta& input, bool writes_booleans_as_text);
  const std::vector<OutputField>& fields() const { return fields_; }
  /// Number, Date, Boolean or String.
  Type type(std::size_t field) const { return field < sources_.size() ? sources_[field].type : Type::String; }
  std::size_t rows() const { return store_.rows(); }

  /// Reports the rows that no cell can hold, and then keeps none.
  void add(const Batch& batch, RowErrors& errors);
  /// Hands the rows over, as a block that has yet to be placed. The table is empty when all have been taken.
  Block block(TableLook look, DaySerials serials);

 private:
  /// One of the columns that are kept.
  struct Source {
    std::size_t index;  ///< In the input.
    Type type;
    std::optional<Formatter> formatter{};
    std::optional<Converter> converter{};
    /// The sources of what a field's cells may have besides; 0 for none.
    std::size_t digits = 0, link = 0, comment = 0, author = 0;
    bool is_digits = false;  ///< It holds, as text, just the numbers that a cell would round to another whole one.
  };

  std::size_t add_text_source(const RowMeta& input, const std::string& name);
  Column prepare(const Source& source, const Batch& batch, RowErrors& errors) const;
  void measure(const std::vector<Column>& columns);
  void fill_titles();
  void fill_row();
  Cell value(std::size_t field);
  std::string_view text(std::size_t source) const;

  StepContext& context_;
  std::vector<OutputField> fields_;
  bool takes_all_;
  std::vector<Source> sources_;  ///< Those of the fields come first.
  Layout layout_;
  BatchStore store_;
  bool measures_widths_;
  std::vector<int> widths_;

  TimeZone zone_;
  WallClock clock_{zone_};
  TableLook look_;
  DaySerials serials_;
  Batch batch_;
  std::size_t row_ = 0;
  std::vector<NewCell> cells_;
  std::vector<std::string> date_texts_;
};

}
