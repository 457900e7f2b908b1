#include <algorithm>
#include <map>
#include <mutex>

#include "reader/cut.h"
#include "reader/reader_step.h"
#include "samovar/execution.h"
#include "samovar/sdk/strings.h"

namespace samovar::text {
namespace {

struct CsvField {
  ValueMeta meta;
  void declare(Options& options) { declare_text_field(options, meta); }
};

/// What both steps declare.
struct CsvSettings {
  VarText filename;
  VarText filename_field;
  bool includes_filename = false;
  std::string row_number_field;
  VarText separator;
  VarText enclosure;
  bool has_header = false;
  bool is_lazy = false;
  bool is_parallel = false;
  bool adds_result_file = false;
  VarText encoding;
  VarText buffer_size;
  std::vector<CsvField> fields;

  Compression compression = Compression::GZip;
  bool matches_names = false;
  std::optional<bool> newline_possible = false;
  std::string format;

  void declare(Options& options) {
    options.add("filename", filename, "The file to read, if no hop leads to the step.", "FILENAME");
    options.add("filename_field", filename_field, "The incoming field that names the files.", "FILENAME_FIELD");
    options.add("include_filename", includes_filename, "Adds the file's name, under the name of that field.",
                matches_names ? "INCLUDE_FILENAME" : "INCLUDING_FILENAMES");
    options.add("rownum_field", row_number_field, "Adds the row's number in its file under this name.",
                matches_names ? "ROW_NUM_FIELD" : "ROW_NUMBER_FIELD");
    options.add("separator", separator, "The text between two fields.", "DELIMITER");
    options.add("enclosure", enclosure, "The text around a field that holds separators or line breaks.", "ENCLOSURE");
    options.add("header", has_header, "The first line names the columns.", "HEADER_PRESENT");
    options.add("lazy_conversion", is_lazy, "Converts a value only when a step needs it.", "LAZY_CONVERSION");
    options.add("parallel", is_parallel, "The step's copies share the rows; else each reads them all.",
                matches_names ? "PARALLEL" : "RUN_IN_PARALLEL");
    options.add("add_filename_result", adds_result_file, "Adds the files to the result.",
                matches_names ? "ADD_FILENAME_RESULT" : "ADD_FILES_TO_RESULT");
    options.add("encoding", encoding, "The encoding of a file without a byte-order mark.", "ENCODING");
    options.add("buffer_size", buffer_size, "Has no effect.", matches_names ? "BUFFERSIZE" : "BUFFER_SIZE");
    options.list("fields/field", fields, "The fields to read.");
  }
};

struct PlainCsvSettings : CsvSettings {
  void declare(Options& options) {
    compression = Compression::None;
    matches_names = true;
    newline_possible.reset();
    CsvSettings::declare(options);
    options.add("newline_possible", newline_possible,
                "A line break is data in any field but the last, even without an enclosure; on unless parallel is.",
                "NEWLINE_POSSIBLE");
    options.add("format", format, "With Unix, every empty line is a row of nulls.", "FORMAT");
  }
};

/// Gives each file that parallel copies are told of to one of them, whether its name reached one copy or all.
class FileClaims {
 public:
  /// For the copy's nth sight of that path.
  bool claim(const std::string& path, std::size_t nth) {
    const std::lock_guard lock(mutex_);
    std::size_t& claimed = claimed_[path];
    return std::exchange(claimed, std::max(claimed, nth)) < nth;
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::size_t> claimed_;
};

class CsvReader : public WithSettings<CsvSettings, ReaderStep> {
 public:
  CsvReader(const CsvSettings& settings, StepContext& context)
      : WithSettings(settings, context), charset_(context.expand(settings.encoding), conventions()) {
    dialect_.separator = context.expand(settings.separator);
    dialect_.enclosure = context.expand(settings.enclosure);
    if (dialect_.separator.empty()) fail(ErrorKind::Invalid, "no separator is set");
    dialect_.line_ends = equals_ignoring_case(settings.format, "Unix") ? LineEnds::Mixed : LineEnds::Greedy;
    if (context.has_input()) return;
    names_.push_back(context.expand(settings.filename));
    if (names_.front().empty()) fail(ErrorKind::Invalid, "no file name is set");
    context.files().resolve(names_.front());
  }

  std::optional<RowMeta> bind(Binding& binding) override {
    RowMeta layout;
    for (CsvField field : settings().fields) {
      field.meta.encoding = context().expand(settings().encoding);
      field.meta.lazy_mask = field.meta.mask;
      add_field(layout, std::move(field.meta));
    }
    if (adds_filename()) layout.add({.name = settings().filename_field.raw});
    if (!settings().row_number_field.empty()) layout.add(counter_field(settings().row_number_field, conventions()));
    if (context().has_input()) {
      name_field_.emplace(binding.input(), context().expand(settings().filename_field), conventions());
      binding.set_rejected_layout(make_layout(layout));
    }
    return layout;
  }

  void run(Streams& streams) override {
    while (const std::optional<Batch> batch = name_field_ ? streams.take() : std::nullopt) {
      for (std::size_t row = 0; row < batch->rows(); ++row) names_.push_back(name_field_->read(*batch, row));
    }
    std::map<std::string, std::size_t> sights;
    const auto claims = context().execution().shared<FileClaims>("CsvInput " + context().name());
    for (std::size_t index = 0; index < names_.size(); ++index) {
      const std::string path = context().files().resolve(names_[index]);
      if (settings().is_parallel && name_field_ && !claims->claim(path, ++sights[path])) continue;
      read_file(index, path, streams);
    }
  }

 private:
  bool adds_filename() const { return settings().includes_filename && !settings().filename_field.empty(); }

  void read_file(std::size_t index, const std::string& path, Streams& streams) {
    context().check_stop();
    TextFile file = TextFile::open(context(), path, settings().compression, charset_);
    if (settings().adds_result_file) add_to_result(path, "File was read by a Csv input step");
    share_ = settings().is_parallel && !name_field_ ? Share::of(context(), file.size) : Share();
    name_ = names_[index];
    row_number_ = 1;

    dialect_.columns = 0;
    dialect_.columns_are_exact = false;
    dialect_.bare_breaks = false;
    Dialect start = dialect_;
    start.skips_empty_lines = true;
    find_columns(read_opening(file.reader, start, settings().has_header ? 1 : 0));
    dialect_.bare_breaks = settings().newline_possible.value_or(!settings().is_parallel);
    read_records(file.reader, dialect_, streams, index, names_.size());
  }

  void find_columns(const Opening& opening) {
    const Names header = check_opening(opening, dialect_, field_names());
    if (share_.copy == 0 && !header.empty()) context().count(Counter::Input, 1);
    if (header.empty() || !settings().matches_names) {
      if (!header.empty()) check_order(opening.path, header, field_names());
      columns_ = match_by_position(width());
      dialect_.columns = width();
      return;
    }
    if (header.size() == 1 && width() > 1 && !opening.rows.list.empty() &&
        opening.rows.list.front().fields >= width()) {
      fail(ErrorKind::Data,
           "{}: the header {} has one column, but the next line has {}; remove the title above the header",
           opening.path, quote(header.front()), opening.rows.list.front().fields);
    }
    columns_ = match_by_name(header, field_names());
    dialect_.columns = header.size();
    dialect_.columns_are_exact = true;
    Names absent;
    for (std::size_t field = 0; field < width(); ++field) {
      if (columns_[field] == no_column) absent.push_back(field_names()[field]);
    }
    if (!absent.empty()) {
      warn_of_nulls(fmt::format("{}: these fields have no column and are null: {}", opening.path, join(absent, ", ")));
    }
  }

  bool select_rows(Records& records) override { return share_.select(records); }

  void convert(const Records& records, std::span<const Record> rows, Piece& piece) const override {
    for (Column& texts : cut_fields(dialect_, records, rows, columns_))
      add_column(piece, std::move(texts), settings().is_lazy);
  }

  bool put_rows(Piece& piece) override {
    if (adds_filename()) piece.columns.push_back(Column::constant(Type::String, name_, piece.rows));
    if (!settings().row_number_field.empty()) piece.columns.push_back(counting_column(row_number_, piece.rows));
    row_number_ += static_cast<std::int64_t>(piece.rows);
    put_screened(piece);
    return true;
  }

  Charset charset_;
  std::optional<NameField> name_field_;
  Names names_;

  // Of the file being read.
  Dialect dialect_;
  std::vector<std::size_t> columns_;
  Share share_;
  Value name_;
  std::int64_t row_number_ = 1;
};

class CsvInput final : public CsvReader {
 public:
  using CsvReader::CsvReader;
  using Settings = PlainCsvSettings;
  static constexpr StepTraits traits{.title = "CSV file input",
                                     .summary = "Reads delimited text. With a header, columns go to fields by name.",
                                     .error_code = "CSVINPUT001"};
};

class GzipCsvInput final : public CsvReader {
 public:
  using CsvReader::CsvReader;
  static constexpr StepTraits traits{
      .title = "GZIP CSV input", .summary = "Reads delimited text from gzip files. Columns go to fields by position."};
};

}

SAMOVAR_STEP("CsvInput", CsvInput);
SAMOVAR_STEP("ParallelGzipCsvInput", GzipCsvInput);

}
