#include <algorithm>

#include "reader/cut.h"
#include "reader/reader_step.h"
#include "samovar/sdk/repeating.h"
#include "samovar/sdk/strings.h"
#include "samovar/sdk/trim.h"
#include "text_file_input/columns.h"
#include "text_file_input/line_selector.h"

namespace samovar::text {
namespace {

Dialect dialect_of(const TextInputSettings& settings, const Context& context) {
  Dialect dialect{.skips_empty_lines = settings.skips_empty_lines, .breaks_become_lf = true};
  if (equals_ignoring_case(settings.format, "DOS")) dialect.line_ends = LineEnds::Pairs;
  if (equals_ignoring_case(settings.format, "Unix")) dialect.line_ends = LineEnds::Each;
  if (!equals_ignoring_case(settings.file_type, "CSV")) return dialect;
  dialect.separator = context.expand(settings.separator);
  dialect.enclosure = context.expand(settings.enclosure);
  dialect.escape = context.expand(settings.escape);
  if (dialect.separator.empty()) fail(ErrorKind::Invalid, "no separator is set");
  if (dialect.escape == dialect.enclosure) dialect.escape.clear();
  dialect.enclosed_breaks =
      !context.variables().is_on("KETTLE_COMPATIBILITY_TEXT_FILE_INPUT_USE_LENIENT_ENCLOSURE_HANDLING");
  return dialect;
}

class TextFileInput final : public WithSettings<TextInputSettings, ReaderStep> {
 public:
  static constexpr StepTraits traits{
      .title = "Text file input",
      .summary = "Reads delimited or fixed-width text from lists of files. Columns go to fields by position.",
      .error_code = "ERROR_CODE"};

  TextFileInput(const TextInputSettings& settings, StepContext& context)
      : WithSettings(settings, context),
        charset_(context.expand(settings.encoding), conventions()),
        plain_dialect_(dialect_of(settings, context)),
        selector_(settings.layout, context),
        notes_(settings.errors.notes, charset_, context),
        repeated_(settings.fields.size()) {
    if (!is_fixed()) return;
    for (const InputField& field : settings.fields) add_stretch(field);
  }

  void open() override {
    if (settings().accepts_names) return;
    FileList list = list_files(settings().files, context());
    if (!handling().ignores_errors) list.require_all();
    missing_ = std::move(list.missing);
    for (FileInfo& file : list.files) sources_.push_back({std::move(file), {}});
  }

  std::optional<RowMeta> bind(Binding& binding) override {
    RowMeta layout;
    if (settings().accepts_names) {
      if (!context().has_input())
        fail(ErrorKind::Invalid, "no hop brings file names from {}", quote(settings().name_step));
      name_field_.emplace(binding.input(), settings().name_field, conventions());
      if (settings().passes_fields) layout = binding.input();
    }
    for (const InputField& field : settings().fields) {
      ValueMeta meta = field.meta;
      meta.lenient_date = settings().lenient_dates;
      meta.date_locale = settings().date_locale;
      add_field(layout, std::move(meta), &field.empties);
    }
    if (adds(handling().count_field)) layout.add(counter_field(handling().count_field, conventions()));
    if (adds(handling().fields_field)) layout.add({.name = handling().fields_field});
    if (adds(handling().text_field)) layout.add({.name = handling().text_field});
    if (settings().adds_filename) layout.add({.name = settings().filename_field, .length = 100});
    if (settings().adds_row_number) layout.add(counter_field(settings().row_number_field, conventions()));
    settings().file_fields.add_to(layout, context());
    bind_rejects(binding);
    return layout;
  }

  void run(Streams& streams) override {
    if (name_field_) take_names(streams);
    for (const std::string& path : missing_) notes_.note_missing(path);
    for (std::size_t index = 0; index < sources_.size(); ++index) {
      context().check_stop();
      source_ = &sources_[index];
      std::optional<TextFile> file = open_file(streams);
      if (!file) continue;
      file_charset_ = &file->charset;
      file_values_ = settings().file_fields.values(source_->file);
      rows_in_file_ = 0;
      read_records(file->reader, dialect_, streams, index, sources_.size());
      if (settings().limit <= 0 || lines_ < settings().limit) count_lines(selector_.margin_lines());
      notes_.end_file();
      context().count(Counter::Updated, 1);
    }
  }

  void close() override { notes_.end_file(); }

 private:
  struct Source {
    FileInfo file;
    Row passed;
  };

  const ErrorHandling& handling() const { return settings().errors; }
  bool adds(const std::string& error_field) const { return handling().ignores_errors && !error_field.empty(); }
  bool is_fixed() const { return plain_dialect_.separator.empty(); }

  Unit unit() const {
    const bool counts_bytes =
        !equals_ignoring_case(settings().length_unit, "Characters") && !settings().encoding.empty();
    return counts_bytes ? Unit::EncodedBytes : Unit::Characters;
  }

  void add_stretch(const InputField& field) {
    if (field.position < 0 || field.meta.length < 0) {
      fail(ErrorKind::Invalid, "the field {} needs a position and a length in a fixed file", field.meta.name);
    }
    stretches_.push_back(
        {field.meta.name, static_cast<std::size_t>(field.position), static_cast<std::size_t>(field.meta.length)});
  }

  void bind_rejects(Binding& binding) {
    RowMeta fields = binding.input();
    const auto place = [&](const VarText& option) -> std::optional<std::size_t> {
      const std::string name = context().expand(option);
      if (strip(name).empty()) return {};
      const std::optional<std::size_t> index = fields.find(name);
      return index ? *index : fields.add({.name = name});
    };
    rejected_file_ = place(handling().file_field);
    rejected_message_ = place(handling().file_message_field);
    rejected_layout_ = make_layout(std::move(fields));
    binding.set_rejected_layout(rejected_layout_);
  }

  void take_names(Streams& streams) {
    std::vector<std::pair<std::string, Row>> names;
    while (const std::optional<Batch> batch = streams.take()) {
      for (std::size_t row = 0; row < batch->rows(); ++row) {
        names.emplace_back(context().expand({name_field_->read(*batch, row)}),
                           settings().passes_fields ? batch->row(row) : Row());
      }
    }
    // Only now, since the steps before may still have been writing the files.
    const Files& files = context().files();
    for (const auto& [name, passed] : names) {
      const FileInfo named = files.info(files.resolve(name));
      for (const FileInfo& file : named.is_folder() ? files.list(named.path, true) : std::vector{named}) {
        if (!file.is_folder()) sources_.push_back({file, passed});
      }
    }
  }

  /// Empty for a bad file that is passed over.
  std::optional<TextFile> open_file(Streams& streams) {
    const std::string& path = source_->file.path;
    context().log().print(LogLevel::Basic, "Opening file: {}", file_address(path));
    if (settings().adds_result_files) add_to_result(path, "File was read by an Text File input step");
    try {
      TextFile file = TextFile::open(context(), path, settings().compression, charset_);
      read_header(file.reader);
      return file;
    } catch (const Error& error) {
      const bool is_rejected = context().has_error_hop() && (rejected_file_ || rejected_message_);
      if (is_rejected) reject_file(streams, error);
      if (!handling().ignores_errors || !handling().skips_bad_files) throw;
      if (!is_rejected) context().log().warning("skipping a bad file: " + error.cause());
      return {};
    }
  }

  void reject_file(Streams& streams, const Error& error) {
    Row row(rejected_layout_->size());
    if (rejected_file_) row[*rejected_file_] = source_->file.path;
    if (rejected_message_) row[*rejected_message_] = error.cause();
    BatchBuilder builder(rejected_layout_);
    builder.append(row);
    streams.reject(builder.finish(), {.message = source_->file.path, .count = 0});
  }

  void read_header(RecordReader& reader) {
    dialect_ = plain_dialect_;
    Dialect every_line = dialect_;
    every_line.skips_empty_lines = false;
    reader.take(every_line, selector_.document_header_lines());
    Opening opening = read_opening(reader, dialect_, selector_.header_lines());
    count_lines(opening.header.list.size());
    selector_.start_file();
    if (is_fixed() || settings().layout.is_wrapped) return;

    selector_.filter(opening.rows);
    const Names header = check_opening(opening, dialect_, field_names());
    if (!header.empty()) check_order(opening.path, header, field_names());
    dialect_.columns = width();
    dialect_.columns_are_exact = header.size() == width();
  }

  void count_lines(std::size_t count) {
    lines_ += static_cast<std::int64_t>(count);
    context().count(Counter::Input, static_cast<std::int64_t>(count));
  }

  bool selects_in_order() const override { return selector_.selects_in_order(); }
  bool select_rows(Records& records) override { return selector_.select(records, dialect_); }

  void convert(const Records& records, std::span<const Record> rows, Piece& piece) const override {
    std::vector<Column> columns = is_fixed()
                                      ? cut_stretches(stretches_, unit(), *file_charset_, records, rows, piece.errors)
                                      : cut_fields(dialect_, records, rows, match_by_position(width()));
    for (std::size_t index = 0; index < width(); ++index) {
      const InputField& field = settings().fields[index];
      Column texts = std::move(columns[index]);
      // An empty text and the exact `nullif` are null. A blank one and a near match are merely empty, which shows when
      // they are padded or repeated (text-input-blank-is-not-null).
      if (field.meta.type == Type::String) {
        if (conventions().empty_is_null) texts = empty_to_null(texts);
        if (!field.empties.null_if.empty()) texts = null_where_equal(texts, field.empties.null_if);
      }
      add_column(piece, std::move(texts), false);
    }
  }

  bool put_rows(Piece& piece) override {
    std::vector<RowError>& errors = piece.errors.list();
    std::stable_sort(errors.begin(), errors.end(), [](const RowError& a, const RowError& b) { return a.row < b.row; });
    // Kettle tests the limit after it has put a row, so each file gives at least one.
    Selection rows;
    auto error = errors.begin();
    std::uint32_t row = 0;
    bool is_done = false;
    for (; row < piece.rows && !is_done; ++row) {
      const bool is_bad = error != errors.end() && error->row == row;
      if (is_bad && !handling().ignores_errors) break;
      for (; error != errors.end() && error->row == row; ++error) {
        context().log().write(LogLevel::Detailed, error->message);
        notes_.note_line(source_->file.path, piece.origin->line(row) - 1);
      }
      if (is_bad && handling().skips_bad_lines) continue;
      rows.push_back(row);
      is_done = settings().limit > 0 && lines_ + row + 1 >= settings().limit;
    }
    count_lines(row);
    if (!rows.empty()) streams().put(make_batch(piece, rows));
    rows_in_file_ += row;
    rows_written_ += static_cast<std::int64_t>(rows.size());
    if (!is_done && row < piece.rows) piece.errors.throw_first();
    return !is_done;
  }

  Batch make_batch(Piece& piece, const Selection& rows) {
    std::vector<Column> columns;
    const auto add_constant = [&](const Value& value) {
      columns.push_back(Column::constant((*output_layout())[columns.size()].type, value, rows.size()));
    };
    const auto add_rows = [&](const Column& column) {
      columns.push_back(rows.size() == piece.rows ? column : gather(column, rows));
    };
    for (const Value& value : source_->passed) add_constant(value);
    for (std::size_t index = 0; index < width(); ++index) {
      add_rows(piece.columns[index]);
      if (settings().fields[index].repeats) columns.back() = repeat_values(columns.back(), repeated_[index]);
    }
    if (adds(handling().count_field)) add_rows(count_errors(piece));
    if (adds(handling().fields_field)) add_rows(join_errors(piece, &RowError::field, '\t'));
    if (adds(handling().text_field)) add_rows(join_errors(piece, &RowError::message, '\n'));
    if (settings().adds_filename) add_constant(path_as_text(source_->file.path));
    if (settings().adds_row_number && settings().numbers_by_file) {
      add_rows(counting_column(rows_in_file_ + 1, piece.rows));
    } else if (settings().adds_row_number) {
      columns.push_back(counting_column(rows_written_ + 1, rows.size()));
    }
    for (const Value& value : file_values_) add_constant(value);
    return {output_layout(), std::move(columns), rows.size()};
  }

  const Charset charset_;
  const Dialect plain_dialect_;
  LineSelector selector_;
  ErrorNotes notes_;
  std::vector<Stretch> stretches_;
  std::optional<NameField> name_field_;
  Layout rejected_layout_;
  std::optional<std::size_t> rejected_file_;
  std::optional<std::size_t> rejected_message_;

  std::vector<Source> sources_;
  std::vector<std::string> missing_;
  Row repeated_;
  std::int64_t lines_ = 0;
  std::int64_t rows_written_ = 0;

  // Of the file being read.
  const Source* source_ = nullptr;
  const Charset* file_charset_ = nullptr;
  Dialect dialect_;
  Row file_values_;
  std::int64_t rows_in_file_ = 0;
};

}

SAMOVAR_STEP("TextFileInput,OldTextFileInput", TextFileInput);

}
