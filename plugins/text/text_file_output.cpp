#include <algorithm>
#include <map>
#include <unordered_map>

#include "line_format.h"
#include "samovar/sdk/compression.h"
#include "samovar/sdk/encoding.h"
#include "samovar/sdk/file_list.h"
#include "samovar/sdk/step.h"
#include "samovar/sdk/strings.h"
#include "samovar/sdk/tasks.h"

namespace samovar {
namespace {

struct TextFileOutputSettings {
  LineOptions lines;
  OutputNaming naming;
  VarText name;
  bool name_in_field = false;
  std::string name_field;
  std::string format;
  Compression compression = Compression::None;
  bool creates_folder = true;
  bool opens_late = false;
  bool adds_to_result = true;
  bool to_standard_output = false;

  void declare(Options& options) {
    options.add("file/name", name, "The file's name, without its extension.", "FILENAME");
    options.add("fileNameInField", name_in_field, "Whether each row names its own file.", "FILENAME_IN_FIELD");
    options.add("fileNameField", name_field, "The field that holds that name.", "FILENAME_FIELD");
    naming.declare(options);
    options.add("create_parent_folder", creates_folder, "Whether missing folders are made.", "CREATE_PARENT_FOLDER");
    options.add("file/do_not_open_new_file_init", opens_late, "Whether no file is made until there is a row.",
                "DO_NOT_CREATE_FILE_AT_STARTUP");
    options.add("file/add_to_result_filenames", adds_to_result, "Whether the files are added to the result.",
                "ADD_TO_RESULT");
    options.add("file/servlet_output", to_standard_output, "Whether the rows go to standard output, with no header.",
                "PASS_TO_SERVLET");
    options.unsupported("file/is_command", "writing to a command");
    options.add("format", format, "The line end: DOS, UNIX, CR or None. Anything else means UNIX.", "FORMAT");
    bool is_zipped = false;
    options.add("file/zipped", is_zipped, "An older way to ask for Zip.");
    if (is_zipped) compression = Compression::Zip;
    options.choice("compression", compression, compression_choices, "How the file is compressed.", "COMPRESSION");
    static constexpr char key_prefix[] = "OUTPUT_";
    lines.declare<key_prefix>(options);
  }

  std::string line_end() const {
    if (equals_ignoring_case(format, "DOS")) return "\r\n";
    if (equals_ignoring_case(format, "CR")) return "\r";
    return equals_ignoring_case(format, "None") ? "" : "\n";
  }
};

class TextFileOutput final : public WithSettings<TextFileOutputSettings> {
 public:
  static constexpr StepTraits traits{
      .title = "Text file output", .summary = "Writes rows to delimited or fixed-width text files.", .writes = true};

  TextFileOutput(const Settings& settings, StepContext& context)
      : WithSettings(settings, context),
        charset_(settings.lines.encoding, context.conventions()),
        namer_(settings.naming, context),
        names_by_row_(settings.name_in_field && !settings.to_standard_output),
        // Kettle takes a text that is no number, such as an unset variable, for 0.
        split_every_(settings.to_standard_output
                         ? 0
                         : parse_integer(strip(context.expand(settings.lines.split_every))).value_or(0)),
        tasks_(context.pool()) {
    // An address that cannot be served is refused before any row moves.
    if (!names_by_row_ && !settings.name.empty()) context.files().resolve(context.expand(settings.name));
  }

  /// For Kettle, a file that cannot be made is a failure of the run, not of its start, which has another exit code
  /// (text-output-missing-parent-folder). So `run` or `close` tries again and reports it.
  void open() override {
    try {
      open_early();
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Io) throw;
    }
  }

  std::optional<RowMeta> bind(Binding& binding) override {
    format_.emplace(settings().lines, binding.input(), context(), settings().line_end());
    header_ = format_->header();
    if (names_by_row_) {
      name_index_ = binding.input().index_of(settings().name_field);
      name_formatter_.emplace(binding.input()[name_index_], conventions());
    }
    return binding.input();
  }

  void run(Streams& streams) override {
    open_early();
    while (true) {
      while (!tasks_.empty() && (tasks_.is_full() || tasks_.has_result() || !streams.is_ready())) pass_next(streams);
      auto batch = streams.take();
      if (!batch) break;
      tasks_.submit([this, rows = std::move(*batch)] { return format(rows); });
    }
    while (!tasks_.empty()) pass_next(streams);
  }

  void close() override {
    open_early();
    while (!tasks_.empty()) write_next().errors.throw_first();
    write_gathered();
    // As in Kettle, only the file last written to gets these two.
    if (has_rows_ && settings().lines.has_footer && !settings().to_standard_output) write(header_, 1);
    const std::string ending = context().expand(settings().lines.ending_line);
    if (!ending.empty() && !names_by_row_) current_file();
    if (file_ != nullptr && !strip(ending).empty()) write(ending, 1);
    for (auto& [path, file] : files_) file.sink->finish();
  }

 private:
  /// Past this many, the files that rows name give up their descriptors between writes, and so gather their lines.
  static constexpr std::size_t most_open_files = 128;
  static constexpr std::size_t most_gathered_bytes = std::size_t{16} << 20;

  /// The rows of a batch that come before its first bad one.
  struct Formatted {
    Batch rows;
    Lines lines;
    Column file_names;
    RowErrors errors;
  };

  struct File {
    std::unique_ptr<ByteSink> sink;
    bool wants_header = false;
    std::string gathered{};
  };

  Formatted format(const Batch& batch) const {
    RowErrors errors;
    format_->check(batch, errors);
    Column names;
    if (names_by_row_) {
      names = name_formatter_->format(batch.column(name_index_).resolve(errors));
      const auto cells = names.cells<Text>();
      if (const auto empty = std::find(cells.begin(), cells.end(), Text{}); empty != cells.end()) {
        errors.add(empty - cells.begin(), "",
                   fmt::format("the field {} holds no file name", quote(settings().name_field)));
      }
    }
    const Batch good = errors.empty() ? batch : batch.slice(0, errors.first_per_row().front().row);
    return {good, format_->lines(good), std::move(names), std::move(errors)};
  }

  void open_early() {
    if (!names_by_row_ && !settings().opens_late) current_file();
  }

  File& file_named(std::string_view name) {
    const Compression compression = settings().compression;
    const std::string stem = namer_.stem(name, split_every_ > 0 ? std::optional(part_) : std::nullopt);
    const std::string ending = compression == Compression::Zip    ? ".zip"
                               : compression == Compression::GZip ? namer_.extension() + ".gz"
                                                                  : namer_.extension();
    const std::string path = context().files().resolve(stem + ending);
    if (const auto found = files_.find(path); found != files_.end()) return found->second;

    const bool appends = settings().lines.appends;
    const std::string_view file_name = short_name(path);
    const std::string entry = std::string(file_name.substr(0, file_name.rfind('.'))) + namer_.extension();
    auto sink = write_compressed(context().files(), path, {appends, settings().creates_folder}, compression, entry,
                                 context().pool());
    const bool continues =
        appends && (context().variables().is_on("KETTLE_COMPATIBILITY_TEXT_FILE_OUTPUT_APPEND_NO_HEADER") ||
                    context().files().info(path).size > 0);
    if (settings().adds_to_result)
      add_result_file(context(), path, "This file was created with a text file output step");
    return files_[path] = {charset_.encoding(std::move(sink), path), settings().lines.has_header && !continues};
  }

  File& current_file() {
    if (file_ != nullptr) return *file_;
    if (settings().to_standard_output) {
      const std::string path = "/dev/stdout";
      file_ = &(files_[path] = {charset_.encoding(context().files().write(path, {}), path)});
    } else {
      if (settings().name.empty()) fail(ErrorKind::Invalid, "no file name is given");
      file_ = &file_named(context().expand(settings().name));
    }
    return *file_;
  }

  void write(std::string_view text, std::size_t lines) {
    file_->sink->write(text);
    count_lines(lines);
  }

  void count_lines(std::size_t lines) {
    lines_ += static_cast<std::int64_t>(lines);
    context().count(Counter::Output, static_cast<std::int64_t>(lines));
  }

  /// The header waits for the first row (text-output-zero-rows).
  void start_rows() {
    if (!std::exchange(current_file().wants_header, false)) return;
    write(header_, 1);
    if (settings().lines.appends) file_->sink->end_header();
  }

  void pass_next(Output& output) {
    const Formatted next = write_next();
    output.put(next.rows);
    next.errors.throw_first();
  }

  Formatted write_next() {
    Formatted next = tasks_.take();
    has_rows_ = true;
    if (names_by_row_) {
      write_by_name(next);
    } else {
      write_in_parts(next.lines, next.rows.rows());
    }
    return next;
  }

  /// Kettle counts header and footer lines too, and looks for the end of a part before each row
  /// (text-output-split-every).
  void write_in_parts(const Lines& lines, std::size_t rows) {
    const bool has_footer = settings().lines.has_footer;
    const auto place_in_part = [&] { return (lines_ + (has_footer ? 1 : 0)) % split_every_; };
    for (std::size_t row = 0; row < rows;) {
      start_rows();
      if (split_every_ > 0 && lines_ > 0 && place_in_part() == 0) {
        if (has_footer) write(header_, 1);
        start_next_part();
      }
      const std::size_t count =
          std::min<std::size_t>(rows - row, split_every_ > 0 ? split_every_ - place_in_part() : rows);
      write(lines.text(row, count), count);
      row += count;
    }
  }

  void start_next_part() {
    const auto sink = std::move(std::exchange(file_, nullptr)->sink);
    files_.clear();
    sink->finish();
    ++part_;
    start_rows();
  }

  void write_by_name(const Formatted& next) {
    const auto names = next.file_names.cells<Text>().first(next.rows.rows());
    for (std::size_t row = 0, end = 0; row < names.size(); row = end) {
      while (end < names.size() && names[end] == names[row]) ++end;
      switch_to(std::string(names[row].view()));
      const std::string_view text = next.lines.text(row, end - row);
      if (file_->gathered.empty()) waiting_.push_back(file_);
      file_->gathered += text;
      gathered_bytes_ += text.size();
    }
    count_lines(names.size());
    if (!has_many_files() || gathered_bytes_ > most_gathered_bytes) write_gathered();
  }

  void switch_to(const std::string& name) {
    File*& known = files_by_name_[name];
    if ((file_ = known) != nullptr) return;
    file_ = known = &file_named(context().variables().expand(name));
    start_rows();
    if (has_many_files()) file_->sink->park();
  }

  void write_gathered() {
    for (File* file : std::exchange(waiting_, {})) {
      file->sink->write(std::exchange(file->gathered, {}));
      if (has_many_files()) file->sink->park();
    }
    gathered_bytes_ = 0;
  }

  bool has_many_files() const { return files_.size() > most_open_files; }

  Charset charset_;
  OutputNamer namer_;
  bool names_by_row_;
  std::int64_t split_every_;
  std::optional<LineFormat> format_;
  std::string header_;
  std::size_t name_index_ = 0;
  std::optional<Formatter> name_formatter_;

  std::map<std::string, File> files_;  ///< By path.
  std::unordered_map<std::string, File*> files_by_name_;
  std::vector<File*> waiting_;  ///< Those with gathered lines.
  std::size_t gathered_bytes_ = 0;
  File* file_ = nullptr;
  std::int64_t part_ = 0;
  std::int64_t lines_ = 0;
  bool has_rows_ = false;
  OrderedTasks<Formatted> tasks_;
};

}

SAMOVAR_STEP("TextFileOutput,TextFileOutputLegacy", TextFileOutput);

}
