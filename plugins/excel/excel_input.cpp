#include <algorithm>

#include "read/cell_column.h"
#include "read/header_check.h"
#include "read/input_settings.h"
#include "samovar/sdk/counting.h"
#include "samovar/sdk/repeating.h"
#include "samovar/sdk/step.h"
#include "samovar/sdk/strings.h"

namespace samovar::excel {
namespace {

/// A batch ends early when its texts reach this size.
constexpr std::size_t batch_bytes = std::size_t{8} << 20;

class ExcelInput final : public WithSettings<InputSettings> {
 public:
  static constexpr StepTraits traits{.title = "Microsoft Excel input",
                                     .summary = "Reads the rows of xlsx, xls and ods workbooks."};

  ExcelInput(const Settings& settings, StepContext& context)
      : WithSettings(settings, context), zone_(conventions().zone), notes_(settings.notes, Charset("UTF-8"), context) {
    if (settings.fields.empty()) fail(ErrorKind::Invalid, "no fields are listed");
    for (const InputSheet& sheet : settings.sheets) {
      if (std::min(sheet.start_row, sheet.start_column) < 0 || sheet.start_row >= max_rows ||
          sheet.start_column >= max_columns) {
        fail(ErrorKind::Invalid, "the start row or column of the sheet {} lies outside any sheet", quote(sheet.name));
      }
    }
  }

  void open() override {
    if (settings().accepts_names) return;
    list_ = list_files(settings().files, context());
    if (!settings().ignores_errors || list_.files.empty()) list_.require_all();
  }

  std::optional<RowMeta> bind(Binding& binding) override {
    if (settings().accepts_names) name_index_ = binding.input().index_of(settings().name_field);
    RowMeta output;
    for (const InputField& field : settings().fields) {
      columns_.emplace_back(field.meta, settings().is_strict, conventions());
      names_.push_back(field.meta.name);
      output[output.add(field.meta)].trim = Trim::None;
    }
    for (const std::string& name : {settings().file_field, settings().sheet_field}) {
      if (!name.empty()) output.add({name, Type::String, 250});
    }
    for (const std::string& name : {settings().sheet_row_field, settings().row_number_field}) {
      if (!name.empty()) output.add(counter_field(name, conventions()));
    }
    settings().file_fields.add_to(output, context(), Type::Integer);
    return output;
  }

  void run(Streams& streams) override {
    output_ = &streams;
    if (settings().accepts_names) take_names(streams);
    for (const std::string& path : list_.missing) notes_.note_missing(path);
    for (file_index_ = 0; file_index_ < list_.files.size() && !is_at_limit(); ++file_index_) {
      naming_errors(file().path, [&] { read_file(); });
    }
    for (std::size_t field = 0; field < columns_.size(); ++field) {
      if (!columns_[field].has_read_number_as_date()) continue;
      context().log().warning(
          fmt::format("field {}: numbers without a date format were read as milliseconds since 1970; format the cells "
                      "as dates if they count days",
                      quote(names_[field])));
    }
  }

 private:
  const FileInfo& file() const { return list_.files[file_index_]; }
  bool is_at_limit() const {
    return settings().limit > 0 && rows_put_ + static_cast<std::int64_t>(sheet_rows_.size()) >= settings().limit;
  }

  void take_names(Input& input) {
    const Files& files = context().files();
    while (const auto batch = input.take()) {
      const Column names = Formatter(batch->fields()[name_index_], conventions()).format(batch->column(name_index_));
      for (const Text& name : names.cells<Text>()) {
        if (name.empty()) fail(ErrorKind::Data, "the field {} holds no file name", quote(settings().name_field));
        list_.files.push_back(files.info(files.resolve(name.view())));
      }
    }
  }

  std::unique_ptr<Workbook> open_workbook() const {
    WorkbookFile found(context().files(), file().path);
    if (found.format == Format::Xls) return read_xls(found.bytes, is_jxl(), context().expand(settings().encoding));
    if (is_jxl()) {  // excel-input-wrong-engine
      fail(ErrorKind::Data,
           "the file is an xlsx or ods workbook, but the spreadsheet type JXL reads only xls; choose POI");
    }
    return found.format == Format::Ods ? read_ods(*found.zip) : read_xlsx(std::move(found.zip));
  }

  bool is_jxl() const { return settings().engine == "JXL"; }

  void read_file() {
    context().check_stop();
    const std::unique_ptr<Workbook> workbook = open_workbook();
    if (settings().adds_result_files) add_result_file(context(), file().path, "File was read by an Excel input step");
    const std::vector<std::string> names = workbook->sheet_names();
    const std::vector<InputSheet>& listed = settings().sheets;
    const bool reads_all = listed.empty() || (listed.size() == 1 && listed.front().name.empty());
    for (std::size_t turn = 0; turn < (reads_all ? names.size() : listed.size()) && !is_at_limit(); ++turn) {
      sheet_ = listed.empty() ? InputSheet() : listed[reads_all ? 0 : turn];
      const std::optional<std::size_t> index = reads_all ? turn : find_sheet(names, sheet_.name);
      if (!index || (is_jxl() && !reads_all && names[*index] != sheet_.name)) {  // excel-input-absent-sheets
        context().log().warning(
            fmt::format("{} has no sheet {}; its sheets are {}", file().path, quote(sheet_.name), join(names, ", ")));
        continue;
      }
      sheet_.name = names[*index];
      naming_errors(sheet_place(), [&] { read_sheet(*workbook, *index); });
    }
  }

  std::string sheet_place() const { return fmt::format("{}, sheet {}", file().path, quote(sheet_.name)); }

  void read_sheet(Workbook& workbook, std::size_t index) {
    HeaderCheck header(names_, {sheet_.start_row, sheet_.start_column});
    SheetRow gap{sheet_.start_row + (settings().has_header ? 1 : 0), {}};
    workbook.read(index, [&](const SheetRow& row) {
      context().check_stop();
      if (settings().has_header) header.see(row);
      if (row.index < gap.index) return true;
      progress_ = row.progress;
      for (; gap.index < row.index; ++gap.index) {
        if (!take(gap)) return false;
      }
      ++gap.index;
      return take(row);
    });
    end_repeats();
    notes_.end_file();
  }

  void end_repeats() {
    flush();
    last_values_.assign(columns_.size(), {});
  }

  /// Returns whether the sheet goes on.
  bool take(const SheetRow& row) {
    const bool is_empty = std::all_of(row.cells.begin(), row.cells.end(), [](auto& cell) { return cell.is_blank(); });
    const bool is_last = is_empty && settings().stops_at_empty_row;
    if (is_last) end_repeats();
    if (is_empty && settings().drops_empty_rows == true) return !is_last;
    for (std::size_t field = 0; field < columns_.size(); ++field) {
      const Cell cell = row.at(static_cast<std::size_t>(sheet_.start_column) + field);
      columns_[field].add(sheet_rows_.size(), cell, clock_);
      text_bytes_ += cell.text.size();
    }
    sheet_rows_.push_back(row.index + 1);
    if (sheet_rows_.size() >= context().batch_rows() || text_bytes_ >= batch_bytes || is_at_limit()) flush();
    return !is_last && !is_at_limit();
  }

  void flush() {
    if (sheet_rows_.empty()) return;
    RowErrors errors;
    std::vector<Column> columns;
    for (std::size_t field = 0; field < columns_.size(); ++field) {
      const std::size_t known = errors.list().size();
      columns.push_back(columns_[field].finish(sheet_rows_.size(), errors));
      for (RowError& error : std::span(errors.list()).subspan(known)) {
        const Place place{sheet_rows_[error.row] - 1, sheet_.start_column + static_cast<int>(field)};
        error.message = fmt::format("{}, cell {}: {}", sheet_place(), place_name(place), error.message);
      }
    }
    put(std::move(columns), good_rows(errors));
    if (!settings().ignores_errors) errors.throw_first();
    sheet_rows_.clear();
    text_bytes_ = 0;
    context().set_progress((static_cast<double>(file_index_) + progress_) / static_cast<double>(list_.files.size()));
  }

  Selection good_rows(const RowErrors& errors) {
    Selection good(sheet_rows_.size());
    std::iota(good.begin(), good.end(), 0);
    for (const RowError& error : errors.first_per_row()) {
      if (!settings().ignores_errors) {
        good.resize(error.row);
        break;
      }
      context().log().warning(error.message);
      notes_.note_line(file().path + "_" + sheet_.name, sheet_rows_[error.row]);
      if (settings().skips_bad_rows) good[error.row] = no_row;
    }
    std::erase(good, no_row);
    return good;
  }

  void put(std::vector<Column> columns, const Selection& good) {
    const std::size_t rows = good.size();
    const Gaps gaps = conventions().empty_is_null ? Gaps::NullsAndEmptyTexts : Gaps::Nulls;
    for (std::size_t field = 0; field < columns.size(); ++field) {
      if (rows < sheet_rows_.size()) columns[field] = gather(columns[field], good);
      if (settings().fields[field].repeats) columns[field] = repeat_values(columns[field], last_values_[field], gaps);
    }
    const auto add_constant = [&](const Value& value) {
      columns.push_back(Column::constant((*output_layout())[columns.size()].type, value, rows));
    };
    if (!settings().file_field.empty()) add_constant(path_as_text(file().path));
    if (!settings().sheet_field.empty()) add_constant(sheet_.name);
    if (!settings().sheet_row_field.empty()) {
      ColumnBuilder numbers(Type::Integer);
      for (const auto row : good) numbers.append_cell(std::int64_t{sheet_rows_[row]});
      columns.push_back(numbers.finish());
    }
    if (!settings().row_number_field.empty()) columns.push_back(counting_column(rows_put_ + 1, rows));
    for (const Value& value : settings().file_fields.values(file(), Type::Integer)) add_constant(value);
    rows_put_ += static_cast<std::int64_t>(rows);
    context().count(Counter::Input, static_cast<std::int64_t>(rows));
    output_->put({output_layout(), std::move(columns), rows});
  }

  TimeZone zone_;
  WallClock clock_{zone_};
  ErrorNotes notes_;
  FileList list_;
  std::size_t name_index_ = 0;
  std::vector<std::string> names_;
  std::vector<CellColumn> columns_;
  Row last_values_ = Row(settings().fields.size());
  Output* output_ = nullptr;

  std::size_t file_index_ = 0;
  InputSheet sheet_;
  double progress_ = 0;
  std::vector<int> sheet_rows_;  ///< The numbers, from 1, of the rows that `columns_` hold.
  std::size_t text_bytes_ = 0;
  std::int64_t rows_put_ = 0;
};

}

SAMOVAR_STEP("ExcelInput", ExcelInput);

}
