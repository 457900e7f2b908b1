#include <algorithm>

#include "reader/cut.h"
#include "reader/reader_step.h"
#include "samovar/sdk/field_options.h"

namespace samovar::text {
namespace {

struct FixedField {
  ValueMeta meta;
  int width = 0;

  void declare(Options& options) {
    declare_field(options, meta, {"NAME", "TYPE", "FORMAT", "LENGTH", "PRECISION", "DECIMAL", "GROUP", "CURRENCY"});
    options.add("trim_type", meta.trim, "Which blanks are removed from the text.", "TRIM_TYPE");
    options.add("width", width, "How many bytes the field takes.", "WIDTH");
  }
};

struct FixedSettings {
  VarText filename;
  VarText line_width;
  bool has_line_ends = false;
  bool has_header = false;
  bool is_lazy = false;
  bool is_parallel = false;
  bool adds_result_file = false;
  VarText encoding;
  std::vector<FixedField> fields;

  void declare(Options& options) {
    options.add("filename", filename, "The file to read.", "FILENAME");
    options.add("line_width", line_width, "The bytes of a line without its end, if more than the fields take.",
                "LINE_WIDTH");
    options.add("line_feed", has_line_ends, "Each record ends with LF or CR LF.", "LINE_FEED_PRESENT");
    options.add("header", has_header, "The first record is not a row.", "HEADER_PRESENT");
    options.add("lazy_conversion", is_lazy, "Converts a value only when a step needs it.", "LAZY_CONVERSION_ACTIVE");
    options.add("parallel", is_parallel, "The step's copies share the rows; else each reads them all.",
                "RUNNING_IN_PARALLEL");
    options.add("add_to_result_filenames", adds_result_file, "Adds the file to the result.", "ADD_TO_RESULT");
    options.add("encoding", encoding, "The file's encoding.", "ENCODING");
    std::string unused;
    options.add("buffer_size", unused, "Has no effect.", "BUFFER_SIZE");
    options.add("file_type", unused, "Has no effect: each line's own end counts.", "FILE_TYPE_CODE");
    options.list("fields/field", fields, "The fields, which follow each other directly.");
  }
};

class FixedInput final : public WithSettings<FixedSettings, ReaderStep> {
 public:
  static constexpr StepTraits traits{.title = "Fixed file input",
                                     .summary = "Reads records whose fields have fixed widths in bytes."};

  FixedInput(const FixedSettings& settings, StepContext& context)
      : WithSettings(settings, context), charset_(context.expand(settings.encoding), conventions()) {
    if (settings.filename.empty()) fail(ErrorKind::Invalid, "no file name is set");
    path_ = context.files().resolve(context.expand(settings.filename));
    for (const FixedField& field : settings.fields) {
      if (field.width < 0) fail(ErrorKind::Invalid, "the field {} has no width", field.meta.name);
      stretches_.push_back({field.meta.name, size_, static_cast<std::size_t>(field.width)});
      size_ += stretches_.back().length;
    }
    if (size_ == 0) fail(ErrorKind::Invalid, "no field has a width");
    const std::int64_t line_width = context.expand_integer(settings.line_width, "the line width", 0);
    longest_ = std::max(size_, static_cast<std::size_t>(std::max<std::int64_t>(line_width, 0)));
  }

  void open() override {
    std::unique_ptr<ByteSource> source = context().files().read(path_);
    charset_ = charset_.take_byte_order_mark(source);
    if (settings().is_parallel) share_ = Share::of(context(), source->size());
    reader_.emplace(std::move(source), path_, false);
    if (settings().adds_result_file) add_to_result(path_, "File was read by a Fixed input step");
  }

  std::optional<RowMeta> bind(Binding& /*binding*/) override {
    RowMeta layout;
    for (FixedField field : settings().fields) {
      field.meta.encoding = context().expand(settings().encoding);
      field.meta.lazy_mask = field.meta.mask;
      add_field(layout, std::move(field.meta));
    }
    return layout;
  }

  void run(Streams& streams) override {
    Dialect dialect{.skips_empty_lines = true};
    // Spoon turns line ends on by default, and Kettle also reads a file without them then.
    const Records start = reader_->peek(dialect, 1);
    const bool has_lines = start.lines > 0 || start.block.text.size() <= longest_;
    is_flat_ = !settings().has_line_ends || !has_lines;
    if (is_flat_) dialect.record_size = size_;
    const Records header = reader_->take(dialect, settings().has_header ? 1 : 0);
    if (share_.copy == 0) context().count(Counter::Input, static_cast<std::int64_t>(header.list.size()));
    read_records(*reader_, dialect, streams);
  }

 private:
  bool selects_in_order() const override { return is_flat_; }

  bool select_rows(Records& records) override {
    if (is_flat_ && records.block.is_last && !records.list.empty()) {
      const std::string_view last = records.text(records.list.back());
      if (last.size() < size_ && last.find_first_not_of("\r\n") == std::string_view::npos) records.list.pop_back();
    }
    return share_.select(records);
  }

  void convert(const Records& records, std::span<const Record> rows, Piece& piece) const override {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const std::size_t size = records.text(rows[row]).size();
      if (size <= stretches_.back().position && !piece.short_row) piece.short_row = row;
      if (size <= longest_) continue;
      piece.errors.add(row, "", fmt::format("the line has {} bytes, but the step expects {}", size, longest_));
    }
    for (Column& texts : cut_stretches(stretches_, Unit::RawBytes, charset_, records, rows, piece.errors)) {
      add_column(piece, std::move(texts), settings().is_lazy);
    }
  }

  bool put_rows(Piece& piece) override {
    put_screened(piece);
    return true;
  }

  Charset charset_;
  std::string path_;
  std::vector<Stretch> stretches_;
  std::size_t size_ = 0;
  std::size_t longest_ = 0;
  bool is_flat_ = false;
  Share share_;
  std::optional<RecordReader> reader_;
};

}

SAMOVAR_STEP("FixedInput", FixedInput);

}
