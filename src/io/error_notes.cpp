#include "samovar/sdk/error_notes.h"

#include "samovar/execution.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/file_list.h"

namespace samovar {

void ErrorNotes::Places::declare(Options& options) {
  options.add("error_line_files_destination_directory", missing_files_folder,
              "A folder that gets a note for each missing file that is ignored.", "ERROR_FILES_TARGET_DIR");
  options.add("error_line_files_extension", missing_files_extension, "The extension of those notes.",
              "ERROR_FILES_EXTENTION");
  options.add("line_number_files_destination_directory", line_numbers_folder,
              "A folder that gets, for each file with ignored errors, the numbers of their lines.",
              "LINE_NR_FILES_TARGET_DIR");
  options.add("line_number_files_extension", line_numbers_extension, "The extension of those lists.",
              "LINE_NR_FILES_EXTENTION");
  options.add("bad_line_files_destination_directory", warnings_folder, "Has no effect, as in Kettle.",
              "WARNING_FILES_TARGET_DIR");
  options.add("bad_line_files_extension", warnings_extension, "Has no effect, as in Kettle.",
              "WARNING_FILES_EXTENTION");
}

void ErrorNotes::note_missing(const std::string& path) {
  context_.log().warning("the required file " + path + " is missing or cannot be read");
  if (settings_.missing_files_folder.empty()) return;
  const auto note = start(settings_.missing_files_folder, path, settings_.missing_files_extension);
  note->write(context_.files().info(path).exists() ? "This file was not accessible\n" : "This file does not exist\n");
  note->finish();
}

void ErrorNotes::note_line(const std::string& path, std::int64_t line) {
  if (settings_.line_numbers_folder.empty()) return;
  if (!lines_) lines_ = start(settings_.line_numbers_folder, path, settings_.line_numbers_extension);
  lines_->write(std::to_string(line) + "\n");
}

void ErrorNotes::end_file() {
  if (lines_) std::exchange(lines_, nullptr)->finish();
}

std::unique_ptr<ByteSink> ErrorNotes::start(const VarText& folder, const std::string& path,
                                            const std::string& extension) {
  const Formatter stamp({.type = Type::Date, .mask = "ddMMyyyy-HHmmss"}, context_.conventions());
  std::string name =
      std::string(short_name(path)) + "." + stamp.format(Value::of_date(context_.execution().start_time()));
  if (!extension.empty()) name += "." + extension;
  const std::string note = child_path(context_.files().resolve(context_.expand(folder)), name);
  add_result_file(context_, note, {});
  return charset_.encoding(context_.files().write(note, {.create_folders = true}), note);
}

}
