#include <algorithm>

#include "line_format.h"
#include "samovar/sdk/step.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

struct ConcatFieldsSettings {
  LineOptions lines;
  std::string target;
  int target_length = 0;
  bool removes_fields = false;

  void declare(Options& options) {
    options.add("ConcatFields/targetFieldName", target, "The new field, or a String to overwrite.", "TARGET_FIELDNAME");
    options.add("ConcatFields/targetFieldLength", target_length, "The new field's length.", "TARGET_LENGTH");
    options.add("ConcatFields/removeSelectedFields", removes_fields, "Whether the joined fields are dropped.",
                "REMOVE_FIELDS");
    static constexpr char key_prefix[] = "CONCAT_";
    lines.declare<key_prefix>(options);
  }
};

class ConcatFields final : public WithSettings<ConcatFieldsSettings> {
 public:
  static constexpr StepTraits traits{.title = "Concat fields",
                                     .summary = "Joins fields into one String, as Text file output would write them."};

  ConcatFields(const Settings& settings, StepContext& context) : WithSettings(settings, context) {
    const bool splits = parse_integer(context.expand(settings.lines.split_every)).value_or(0) > 0;
    if (splits && settings.lines.has_footer)
      fail(ErrorKind::Unsupported, "a footer together with splitevery is not supported");
  }

  std::optional<RowMeta> bind(Binding& binding) override {
    if (settings().target.empty()) fail(ErrorKind::Invalid, "the new field has no name");
    const RowMeta& input = binding.input();
    const auto& listed = settings().lines.fields;
    format_.emplace(settings().lines, input, context(), std::nullopt);
    RowMeta output;
    for (std::size_t index = 0; index < input.size(); ++index) {
      const auto is_this = [&](const WrittenField& field) { return input.find(field.format.name) == index; };
      if (settings().removes_fields && (listed.empty() || std::any_of(listed.begin(), listed.end(), is_this))) continue;
      kept_.push_back(index);
      output.add(input[index]);
    }
    output.add({.name = settings().target,
                .length = settings().target_length,
                .precision = 0,
                .encoding = settings().lines.encoding});
    // A String that has the name already gets the text, and the renamed new field stays null
    // (concat-fields-target-exists).
    target_ = output.index_of(settings().target);
    if (output[target_].type != Type::String) target_ = kept_.size();
    return output;
  }

  void run(Streams& streams) override {
    const LineOptions& options = settings().lines;
    bool has_rows = false;
    while (const auto batch = streams.take()) {
      if (!std::exchange(has_rows, true) && options.has_header && !options.appends)
        put_text(format_->header(), streams);
      std::vector<Column> columns;
      for (const std::size_t index : kept_) columns.push_back(batch->column(index));
      columns.push_back(join(*batch));
      if (target_ < kept_.size()) {
        columns[target_] = std::exchange(columns.back(), Column::constant(Type::String, {}, batch->rows()));
      }
      streams.put({output_layout(), std::move(columns), batch->rows()});
    }
    if (has_rows && options.has_footer) put_text(format_->header(), streams);
    const std::string ending = context().expand(options.ending_line);
    if (has_rows && !strip(ending).empty()) put_text(ending, streams);
  }

 private:
  void put_text(const std::string& text, Output& output) const {
    Row row(output_layout()->size());
    row[target_] = text;
    output.put_row(row);
  }

  /// Here a fast dump never looks inside values, and a forced enclosure goes around empty ones too.
  Lines dump(const Batch& batch) const {
    const std::string enclosure = settings().lines.encloses_all ? format_->syntax().enclosure : "";
    std::vector<Column> texts = format_->texts(batch);
    if (!enclosure.empty() && !texts.empty()) {
      const Lines firsts = join_lines(
          std::vector{Column::constant(Type::String, enclosure, batch.rows()), texts.front()}, batch.rows(), {});
      texts.front() = column_of(firsts, false);
    }
    return join_lines(texts, batch.rows(),
                      {.separator = enclosure + format_->syntax().separator + enclosure, .line_end = enclosure});
  }

  static Column column_of(const Lines& lines, bool empty_is_null) {
    ColumnBuilder column(Type::String, lines.starts.size() - 1);
    column.arena().pin(lines.bytes);
    const auto cells = column.cells<Text>();
    for (std::size_t row = 0; row < cells.size(); ++row) {
      cells[row] = Text(lines.text(row, 1));
      if (empty_is_null && cells[row].empty()) column.set_null(row);
    }
    return column.finish();
  }

  Column join(const Batch& batch) const {
    if (settings().lines.is_fast_dump) return column_of(dump(batch), false);
    // Even an empty separator makes the result a text (concat-fields-of-nulls).
    const auto& listed = settings().lines.fields;
    return column_of(format_->lines(batch), (listed.empty() ? batch.fields().size() : listed.size()) == 1);
  }

  std::optional<LineFormat> format_;
  std::vector<std::size_t> kept_;
  std::size_t target_ = 0;
};

}

SAMOVAR_STEP("ConcatFields", ConcatFields);

}
