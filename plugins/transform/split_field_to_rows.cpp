#include "samovar/expr/search.h"
#include "samovar/sdk/counting.h"
#include "string_line.h"

namespace samovar {
namespace {

struct SplitToRowsSettings {
  VarText field;
  VarText delimiter;
  bool is_regex = false;
  std::string new_field;
  bool numbered = false;
  VarText number_field;
  bool restarts = false;

  void declare(Options& options) {
    options.add("splitfield", field, "The String field to split.", "FIELD_TO_SPLIT");
    options.add("delimiter", delimiter, "The text between parts.", "DELIMITER");
    options.add("delimiter_is_regex", is_regex, "Whether the delimiter is a regular expression.", "DELIMITER_IS_REGEX");
    options.add("newfield", new_field, "The new field that holds a part.", "NEW_FIELD_NAME");
    options.add("rownum", numbered, "Whether the parts are numbered.", "INCLUDE_ROWNUM");
    options.add("rownum_field", number_field, "The new field that holds the number.", "ROWNUM_FIELD_NAME");
    options.add("resetrownumber", restarts, "Whether the numbers start at 1 for each input row.", "RESET_ROWNUM");
  }
};

class SplitFieldToRows : public WithSettings<SplitToRowsSettings> {
 public:
  static constexpr StepTraits traits{.title = "Split field to rows",
                                     .summary = "Repeats a row for each part of a String field."};

  SplitFieldToRows(const Settings& settings, StepContext& context)
      : WithSettings(settings, context),
        delimiter_(context.expand(settings.delimiter), {.literal = !settings.is_regex}) {}

  std::optional<RowMeta> bind(Binding& binding) override {
    RowMeta output = binding.input();
    source_ = TextField::of_string(output, context().expand(settings().field), conventions());
    if (settings().new_field.empty()) fail(ErrorKind::Invalid, "the new field has no name");
    output.add({.name = settings().new_field});
    if (!settings().numbered) return output;
    const std::string name = context().expand(settings().number_field);
    if (name.empty()) fail(ErrorKind::Invalid, "the field for the row number has no name");
    output.add(counter_field(name, conventions()));
    return output;
  }

  void run(Streams& streams) override {
    while (const auto batch = streams.take()) {
      RowErrors errors;
      const Column texts = source_->read(batch->columns(), errors);
      errors.throw_first();
      split(*batch, texts, streams);
    }
  }

 private:
  void split(const Batch& batch, const Column& texts, Output& output) {
    const std::size_t most = context().batch_rows();
    Selection rows;
    ColumnBuilder parts(Type::String);
    ColumnBuilder numbers(Type::Integer);
    const auto flush = [&] {
      parts.share_buffers(texts);
      std::vector<Column> added{parts.finish(), numbers.finish()};
      added.resize(settings().numbered ? 2 : 1);
      output.put(gather(batch, std::exchange(rows, {})).extended(output_layout(), added));
    };
    std::vector<std::string_view> pieces;
    const auto cells = texts.cells<Text>();
    for (std::uint32_t row = 0; row < cells.size(); ++row) {
      if (settings().restarts) number_ = 0;
      delimiter_.split(cells[row].view(), pieces);
      for (const std::string_view piece : pieces) {
        if (rows.size() == most) flush();
        rows.push_back(row);
        parts.append_cell(Text(piece));
        numbers.append_cell(++number_);
      }
    }
    flush();
  }

  TextSearch delimiter_;
  std::optional<TextField> source_;
  std::int64_t number_ = 0;
};

}
}

SAMOVAR_STEP("SplitFieldToRows3", samovar::SplitFieldToRows);
