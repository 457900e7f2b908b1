#include <algorithm>

#include "file_steps.h"
#include "samovar/expr/unicode.h"

namespace samovar {
namespace {

enum class Separator { LineFeed, Return, Both, Tab, Custom };

struct GetFilesRowsCountSettings {
  FileChoice files;
  VarText rows_field;
  ExtraField file_count;
  Separator separator = Separator::LineFeed;
  VarText custom_separator;
  bool counts_last_line = false;
  bool adds_to_result = true;

  void declare(Options& options) {
    files.declare(options, "filefield", "filename_Field");
    options.add("rows_count_fieldname", rows_field, "The field for the number of rows.");
    file_count.declare(options, "files_count", "files_count_fieldname", "the number of files so far");
    options.choice("rowseparator_format", separator,
                   {{"LINEFEED", Separator::LineFeed},
                    {"CR", Separator::LineFeed},
                    {"CARRIAGERETURN", Separator::Return},
                    {"LF", Separator::Return},
                    {"CRLF", Separator::Both},
                    {"TAB", Separator::Tab},
                    {"CUSTOM", Separator::Custom}},
                   "What ends a row. The old codes CR and LF each mean the other character.");
    options.add("row_separator", custom_separator, "The custom separator, of which the first character counts.");
    options.add("smartCount", counts_last_line, "Whether text after the last separator is a row.");
    options.add("isaddresult", adds_to_result, "Whether the files are added to the result.");
  }
};

class GetFilesRowsCount final : public WithSettings<GetFilesRowsCountSettings> {
 public:
  static constexpr StepTraits traits{
      .title = "Get files rows count",
      .summary = "Counts the row separators in all listed files together, or in the file that each row names."};

  GetFilesRowsCount(const Settings& settings, StepContext& context)
      : WithSettings(settings, context), files_(settings.files, context), separator_(separator_text()) {}

  void open() override {
    if (!settings().files.is_in_field && files_.list().files.empty()) fail(ErrorKind::Io, "no file was found");
  }

  std::optional<RowMeta> bind(Binding& binding) override {
    RowMeta output = files_.bind(binding);
    output.add(counter_field(context().expand(settings().rows_field), conventions()));
    if (settings().file_count) output.add(counter_field(context().expand(settings().file_count.name), conventions()));
    return output;
  }

  void run(Streams& streams) override {
    std::int64_t rows = 0;
    std::int64_t files = 0;
    const auto put = [&](Row row) {
      row.emplace_back(std::exchange(rows, 0));
      if (settings().file_count) row.emplace_back(files);
      streams.put_row(row);
    };
    files_.visit(streams, [&](const Row& row, const FileInfo& file) {
      ++files;
      context().count(Counter::Input, 1);
      if (settings().adds_to_result)
        add_result_file(context(), file.path, "File was read by an GetFilesRowsCount step");
      if (file.kind == FileInfo::Kind::File) rows += count_rows(*context().files().read(file.path));
      if (settings().files.is_in_field) put(row);
      return true;
    });
    if (!settings().files.is_in_field) put({});
  }

 private:
  std::string separator_text() const {
    switch (settings().separator) {
      case Separator::LineFeed: return "\n";
      case Separator::Return: return "\r";
      case Separator::Both: return "\r\n";
      case Separator::Tab: return "\t";
      case Separator::Custom: break;
    }
    const std::string custom = context().expand(settings().custom_separator);
    if (custom.empty()) fail(ErrorKind::Invalid, "the custom row separator is empty");
    std::size_t size = 0;
    next_code_point(custom, size);
    return custom.substr(0, size);
  }

  std::int64_t count_rows(ByteSource& source) const {
    std::string block(std::size_t{1} << 17, '\0');
    std::int64_t rows = 0;
    std::size_t kept = 0;  // the end of the block before, where a separator may have begun
    bool is_line_open = false;
    while (const std::size_t size = source.read(std::span(block).subspan(kept))) {
      context().check_stop();
      const std::string_view text(block.data(), kept + size);
      for (std::size_t at = 0; (at = text.find(separator_, at)) != std::string_view::npos; at += separator_.size())
        ++rows;
      is_line_open = !text.ends_with(separator_);
      kept = std::min(text.size(), separator_.size() - 1);
      std::char_traits<char>::move(block.data(), text.end() - kept, kept);
    }
    return rows + (is_line_open && settings().counts_last_line ? 1 : 0);
  }

  ChosenFiles files_;
  std::string separator_;
};

}

SAMOVAR_STEP("GetFilesRowsCount", GetFilesRowsCount);

}
