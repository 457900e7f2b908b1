#include "write/writing_step.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>

#include "samovar/expr/unicode.h"
#include "samovar/sdk/secrets.h"
#include "samovar/sdk/strings.h"

namespace samovar::excel {
namespace {

/// Keeps those who add to a workbook, in this process or another, from undoing each other. The lock is on the folder,
/// since the file is replaced.
class FolderLock {
 public:
  FolderLock() = default;
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock() {
    if (folder_ >= 0) ::close(folder_);
  }

  void take(const std::string& folder, Context& context) {
    folder_ = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    // Any other error means a missing folder, which writing reports, or a file system without locks.
    while (flock(folder_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) context.sleep(std::chrono::milliseconds(10));
  }

 private:
  int folder_ = -1;
};

/// The check that sheets have always used. It guards against slips, and hides nothing.
int password_hash(std::string_view password) {
  if (password.empty()) return 0;
  std::u16string units = to_utf16(password);
  std::reverse(units.begin(), units.end());
  const auto rotated = [](int hash) { return (hash >> 14 & 1) | (hash << 1 & 0x7FFF); };
  int hash = 0;
  for (const char16_t unit : units) hash = rotated(hash) ^ (unit & 0xFF);
  return (rotated(hash) ^ static_cast<int>(units.size()) ^ 0xCE4B) & 0xFFFF;
}

Format format_of(const std::string& name) {
  const std::string small = lower_ascii(name);
  return small.ends_with(".xlsx") || small.ends_with(".xlsm") ? Format::Xlsx : Format::Xls;
}

}

void WritingOptions::declare(Options& options) {
  options.add("file/name", name, "The file's name, without its extension.", "FILENAME");
  // Not OutputNaming::declare, whose injection keys are those of Text file output. Of two keys, the first is Excel
  // output's and the second Excel writer's.
  options.add("file/extention", naming.extension, "The extension; xlsx and xlsm give xlsx, any other xls.",
              "EXTENSION");
  options.add("file/split", naming.add_copy, "Adds the number of the step's copy to the name.",
              "STEP_NR_IN_FILENAME|INCLUDE_STEPNR_IN_FILENAME");
  options.add("file/add_date", naming.add_date, "Adds the date to the name, as _yyyyMMdd.",
              "DATE_IN_FILENAME|INCLUDE_DATE_IN_FILENAME");
  options.add("file/add_time", naming.add_time, "Adds the time to the name, as _HHmmss.",
              "TIME_IN_FILENAME|INCLUDE_TIME_IN_FILENAME");
  options.add("file/SpecifyFormat", naming.use_mask, "Adds them by a mask instead.",
              "DATE_FORMAT_SPECIFIED|SPECIFY_DATE_TIME_FORMAT");
  options.add("file/date_time_format", naming.mask, "That mask.", "DATE_FORMAT|DATE_TIME_FORMAT");
  options.add("file/splitevery", split_every, "The data rows of each numbered file, or 0 for one file.",
              "SPLIT_EVERY|SPLIT_EVERY_DATA_ROWS");
  options.add("file/do_not_open_newfile_init", waits_for_rows, "Whether no file is written without a row.",
              "DONT_OPEN_NEW_FILE|WAIT_FOR_FIRST_ROW");
  options.add("file/create_parent_folder|file/create_parent", creates_folder, "Whether missing folders are made.",
              "CREATE_PARENT_FOLDER");
  options.add("add_to_result_filenames", adds_to_result, "Whether the files are added to the result.",
              "FILENAME_TO_RESULT|ADD_FILENAMES_TO_RESULT");
  options.add("file/sheetname", sheet, "The sheet's name.", "SHEET_NAME");
  options.add("header", has_header, "Whether titles come before the rows.", "HEADER_ENABLED|WRITE_HEADER");
  options.add("footer", has_footer, "Whether titles come after the rows.", "FOOTER_ENABLED|WRITE_FOOTER");
  options.add("file/autosizecolums", fits_columns, "Whether columns get the width of their values.",
              "AUTOSIZE_COLUMNS|AUTO_SIZE_COLUMNS");
  options.add("file/protect_sheet", protects, "Whether the sheet is protected against changes.",
              "PROTECT|PROTECT_SHEET");
  options.add("file/password", password, "The password that lifts the protection.", "PASSWORD");
  options.add("template/enabled", uses_template, "Whether a new file starts as a copy of a template.",
              "TEMPLATE|USE_TEMPLATE_FOR_NEW_FILES");
  options.add("template/filename", template_file, "That template.", "TEMPLATE_FILENAME|TEMPLATE_FILE");
}

WritingStep::WritingStep(StepContext& context, const WritingOptions& options, std::vector<OutputField> fields,
                         Habits habits)
    : Step(context),
      options_(options),
      habits_(habits),
      namer_(options.naming, context),
      format_(format_of(namer_.stem(context.expand(options.name)) + namer_.extension())),
      table_(
          context,
          [&] {
            // As in Kettle, an xls file gets no comments.
            for (OutputField& field : fields)
              field.comment_field.resize(format_ == Format::Xls ? 0 : field.comment_field.size());
            return std::move(fields);
          }(),
          options.fits_columns) {}

void WritingStep::check_sheet_name(const std::string& name) {
  const bool has_control = std::any_of(name.begin(), name.end(), [](unsigned char sign) { return sign < ' '; });
  if (name.empty() || utf16_length(name) > 31 || has_control || name.find_first_of("\\/?*[]:") != std::string::npos ||
      name.starts_with('\'') || name.ends_with('\'')) {
    fail(ErrorKind::Invalid,
         "{} is no name for a sheet, which has 1 to 31 characters, none of \\/?*[]: and no apostrophe at an end",
         quote(name));
  }
}

void WritingStep::check_size(std::int64_t rows, int columns) const {
  const Limits limits = Limits::of(format_);
  if (rows <= limits.rows && columns <= limits.columns) return;
  fail(ErrorKind::Data, "an {} sheet holds at most {} rows and {} columns, but this one needs more {}{}", limits.name,
       limits.rows, limits.columns, rows > limits.rows ? "rows; split the output" : "columns",
       format_ == Format::Xls ? "; xlsx holds more" : "");
}

std::optional<RowMeta> WritingStep::bind(Binding& binding) {
  table_.bind(binding.input(), habits_.writes_booleans_as_text);
  check_size(0, static_cast<int>(table_.fields().size()));
  return binding.input();
}

void WritingStep::run(Streams& streams) {
  const bool splits = habits_.splits && options_.split_every > 0;
  const auto most = static_cast<std::size_t>(splits ? options_.split_every : std::numeric_limits<int>::max());
  while (const auto batch = streams.take()) {
    for (std::size_t first = 0; first < batch->rows();) {
      if (table_.rows() == most) write_file();
      naming_errors(next_path(), [&] { check_size(static_cast<std::int64_t>(table_.rows()) + 1, 0); });
      const std::size_t room = std::min<std::size_t>(most, Limits::of(format_).rows) - table_.rows();
      const Batch part = batch->slice(first, std::min(room, batch->rows() - first));
      RowErrors errors;
      table_.add(part, errors);
      for (RowError& error : errors.list()) {
        error.message = fmt::format("{}, data row {}: {}", next_path(), table_.rows() + error.row + 1, error.message);
      }
      const std::size_t good = errors.empty() ? part.rows() : errors.first_per_row().front().row;
      context().count(Counter::Output, static_cast<std::int64_t>(good));
      streams.put(part.slice(0, good));
      errors.throw_first();
      first += good;
    }
  }
}

void WritingStep::close() {
  if (table_.rows() > 0 || (files_written_ == 0 && !options_.waits_for_rows)) write_file();
}

std::string WritingStep::next_path() const {
  const auto number = options_.split_every > 0 ? std::optional(files_written_) : std::nullopt;
  return context().files().resolve(namer_.stem(context().expand(options_.name), number) + namer_.extension());
}

std::unique_ptr<Editor> WritingStep::open_editor(const std::string& path) const {
  if (path.empty()) return format_ == Format::Xls ? edit_xls({}) : edit_xlsx(nullptr);
  return naming_errors(path, [&] {
    WorkbookFile file(context().files(), path);
    if (file.format != format_)
      fail(ErrorKind::Data, "the file is no {} workbook, as the output's name asks", Limits::of(format_).name);
    return format_ == Format::Xls ? edit_xls(std::move(file.bytes)) : edit_xlsx(std::move(file.zip));
  });
}

void WritingStep::write_file() {
  const Files& files = context().files();
  const std::string path = next_path();
  if (options_.creates_folder) files.create_folders(parent_folder(path));
  FolderLock lock;
  if (habits_.reuses_file) lock.take(parent_folder(path), context());
  Origin origin = options_.uses_template ? Origin::Template : Origin::Blank;
  if (habits_.reuses_file && files.info(path).size > 0) origin = Origin::Existing;
  const std::string source =
      origin == Origin::Template ? files.resolve(context().expand(options_.template_file)) : path;
  const std::unique_ptr<Editor> editor = open_editor(origin == Origin::Blank ? "" : source);
  naming_errors(path, [&] {
    const auto [sheet, block] = place(*editor, origin, table_);
    const int old_rows = block.push > 0 ? editor->used_rows(sheet, false) : 0;
    check_size(std::max(std::int64_t{block.start.row} + block.rows, std::int64_t{block.moved(old_rows - 1)} + 1),
               block.start.column + block.columns);
    if (options_.protects) editor->protect(sheet, password_hash(reveal_password(context().expand(options_.password))));
    const auto sink = files.write(path, {});
    editor->save(sheet, block, *sink);
    sink->finish();
  });
  ++files_written_;
  if (options_.adds_to_result) add_result_file(context(), path, "This file was created by an Excel step");
}

}
