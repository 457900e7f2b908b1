#include "samovar/sdk/document_step.h"

#include <sys/stat.h>

#include <algorithm>

#include "samovar/sdk/counting.h"
#include "samovar/sdk/field_options.h"
#include "samovar/sdk/http.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

struct LimitReached {};

bool is_regular_file(const std::string& path) {
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

}

void DocumentOptions::declare(Options& options, std::string_view field_tag) {
  declare_file_list(options, files);
  options.add("IsInFields", is_in_field, "Whether an incoming field gives the documents.", "SOURCE_IN_FIELD|IN_FIELD");
  options.add(field_tag, field, "That field.", "SOURCE_FIELD_NAME|XML_FIELD");
  options.add("IsAFile", field_names_file, "Whether that field holds a file's name.",
              "SOURCE_FIELD_IS_FILENAME|IN_FILE");

  options.add("IsIgnoreEmptyFile", skips_empty_files, "Whether an empty file is no error.",
              "IGNORE_EMPTY_FILE|IGNORE_EMPTY_FILES");
  options.add("doNotFailIfNoFile", allows_no_files, "Whether finding no file is no error.",
              "DO_NOT_FAIL_IF_NO_FILE|IGNORE_MISSING_FILES");
  options.add("addresultfile", adds_to_result, "Whether the files are added to the result.", "ADD_RESULT_FILE");
  options.add("include", adds_file_name, "Whether the rows get the file's path.", "FILE_NAME_OUTPUT");
  options.add("include_field", file_name_field, "The field for the file's path.", "FILE_NAME_FIELDNAME");
  options.add("rownum", adds_row_number, "Whether the rows get a number.", "ROW_NUMBER_OUTPUT|INCLUDE_ROWNUMBER");
  options.add("rownum_field", row_number_field, "The field for the number.", "ROW_NUMBER_FIELDNAME|ROWNUMBER_FIELD");
  file_fields.declare(options);
  options.add("limit", limit, "The most rows to give, or 0 for all.", "ROW_LIMIT|ROWLIMIT");
}

void DocumentOptions::declare_url(Options& options) {
  options.add("readurl", field_is_url, "Whether the incoming field holds a document's URL.",
              "READ_SOURCE_AS_URL|READ_URL");
}

void DocumentField::declare(Options& options, std::string_view path_tag) {
  declare_field(
      options, meta,
      {"FIELD_NAME|INPUTFIELD_NAME", "FIELD_TYPE|INPUTFIELD_TYPE", "FIELD_FORMAT|INPUTFIELD_FORMAT",
       "FIELD_LENGTH|INPUTFIELD_LENGTH", "FIELD_PRECISION|INPUTFIELD_PRECISION", "FIELD_DECIMAL|INPUTFIELD_DECIMAL",
       "FIELD_GROUP|INPUTFIELD_GROUPING", "FIELD_CURRENCY|INPUTFIELD_CURRENCY"});
  options.add(path_tag, path, "The path to the field's values.", "FIELD_PATH|INPUTFIELD_XPATH");
  options.add("trim_type", meta.trim, "Which ends of the text lose their white space.",
              "FIELD_TRIM_TYPE|INPUTFIELD_TRIM_TYPE");
  options.add("repeat", repeats, "Whether an empty value is replaced by that of the row before.",
              "FIELD_REPEAT|INPUTFIELD_REPEAT");
}

ValueMeta DocumentField::resolved(const Context& context) const {
  ValueMeta field = meta;
  field.name = context.variables().expand(meta.name);
  if (field.type == Type::None) field.type = Type::String;
  return field;
}

void DocumentStep::Pending::add(const Document& document, std::size_t count) {
  const auto path_of = [](const std::optional<FileInfo>& info) { return info ? std::string_view(info->path) : ""; };
  if (files.empty() || path_of(document.file) != path_of(files.back())) files.push_back(document.file);
  incoming.insert(incoming.end(), count, document.row);
  file.insert(file.end(), count, static_cast<std::uint32_t>(files.size() - 1));
}

DocumentStep::DocumentStep(const DocumentOptions& options, Rejects rejects, StepContext& context)
    : Step(context), options_(options), rejects_(rejects), incoming_(make_layout({}), {}, 1) {}

void DocumentStep::add_field(ValueMeta field, Gaps filled) { fields_.push_back({std::move(field), filled}); }

std::optional<RowMeta> DocumentStep::bind(Binding& binding) {
  RowMeta output;
  if (options_.is_in_field) {
    output = binding.input();
    source_ = output.index_of(options_.field);
    source_field_ = output[source_];
  }
  Layout rejected = make_layout(output);
  if (options_.is_in_field && options_.removes_field) output.remove(source_);
  for (const Field& field : fields_) output.add(field.meta);
  if (options_.adds_file_name) output.add({context().expand(options_.file_name_field), Type::String, 250});
  if (options_.adds_row_number) output.add(counter_field(context().expand(options_.row_number_field), conventions()));
  options_.file_fields.add_to(output, context(), Type::Integer);
  binding.set_rejected_layout(rejects_ == Rejects::OutputRow ? make_layout(output) : rejected);
  return output;
}

void DocumentStep::run(Streams& streams) {
  streams_ = &streams;
  try {
    options_.is_in_field ? read_incoming() : read_listed();
  } catch (const LimitReached&) {
    context().log().print(LogLevel::Detailed, "The limit of {} rows is reached", options_.limit);
  }
}

void DocumentStep::read_listed() {
  const FileList list = list_files(options_.files, context());
  list.require_all();
  if (list.files.empty() && !options_.allows_no_files) fail(ErrorKind::Io, "no file was found");
  for (const FileInfo& file : list.files) visit({.file = file});
  drain();
  flush();
}

void DocumentStep::read_incoming() {
  const Formatter formatter(source_field_, conventions());
  Files& files = context().files();
  while (auto batch = streams_->take()) {
    incoming_ = std::move(*batch);
    const Column texts = formatter.format(incoming_.column(source_));
    for (std::uint32_t row = 0; row < incoming_.rows(); ++row) {
      Document document{row, {}, texts.cells<Text>()[row].view()};
      const bool is_url = options_.field_is_url && !options_.field_names_file;
      document.is_on_web = is_url && lower_ascii(document.text.substr(0, 4)) == "http";
      if (options_.field_names_file || (is_url && !document.is_on_web)) {
        document.file =
            document.text.empty() ? FileInfo() : files.info(files.resolve(context().variables().expand(document.text)));
      }
      visit(document);
    }
    drain();
    flush();
  }
}

void DocumentStep::visit(const Document& document) {
  context().check_stop();
  if (document.file && document.file->exists() && options_.adds_to_result) {
    add_result_file(context(), document.file->path, "File was read by an input step");
  }
  try {
    read(document);
  } catch (const Error&) {
    flush();
    throw;
  }
}

Error DocumentStep::missing(const FileInfo& file) const {
  return {ErrorKind::Io, file.path.empty() ? fmt::format("the field {} holds no file name", quote(options_.field))
                                           : fmt::format("the file {} does not exist", file.path)};
}

bool DocumentStep::has_content(const FileInfo& file) const {
  if (!file.exists()) throw missing(file);
  // A pipe has no size, and neither may a member of an archive.
  if (file.size != 0 || !is_regular_file(file.path)) return true;
  if (!options_.skips_empty_files) fail(ErrorKind::Data, "the file {} is empty", file.path);
  return false;
}

std::unique_ptr<ByteSource> DocumentStep::fetch(const Document& document) const {
  return context().files().services().get<Http>().fetch({context().variables().expand(document.text)}, &context());
}

std::size_t DocumentStep::rows_left() const {
  return options_.limit > 0 ? static_cast<std::size_t>(options_.limit - sent_) : SIZE_MAX;
}

void DocumentStep::add_rows(const Document& document, std::size_t count) {
  pending_.add(document, count);
  if (pending_.file.size() >= std::min(context().batch_rows(), rows_left())) flush();
}

void DocumentStep::flush() {
  if (pending_.file.empty()) return;
  RowErrors errors;
  const std::vector<Column> values = take_values(errors);
  send(std::exchange(pending_, {}), values, errors);
}

void DocumentStep::put(const Document& document, const std::vector<Column>& values, std::size_t count,
                       const RowErrors& errors) {
  flush();
  Pending rows;
  rows.add(document, count);
  send(rows, values, errors);
}

void DocumentStep::reject(const Document& document, const Error& error) {
  flush();
  if (!context().has_error_hop()) throw error;
  reject_incoming(document.row, error.cause());
}

void DocumentStep::reject_incoming(std::uint32_t row, const std::string& message) {
  streams_->reject(incoming_, {row, options_.is_in_field ? options_.field : "", message});
}

void DocumentStep::send(const Pending& rows, const std::vector<Column>& values, const RowErrors& errors) {
  std::size_t next = 0;
  for (const RowError& error : errors.first_per_row()) {
    send_good(rows, values, next, error.row - next);
    send_bad(rows, values, error);
    next = error.row + 1;
  }
  send_good(rows, values, next, rows.file.size() - next);
}

void DocumentStep::send_good(const Pending& rows, const std::vector<Column>& values, std::size_t first,
                             std::size_t count) {
  count = std::min(count, rows_left());
  if (count == 0) return;
  std::vector<Column> columns = incoming_columns(std::span(rows.incoming).subspan(first, count));
  for (std::size_t index = 0; index < fields_.size(); ++index) {
    columns.push_back(repeat_values(values[index].slice(first, count), fields_[index].last, fields_[index].filled));
  }
  add_origin(columns, rows, first, count);
  sent_ += static_cast<std::int64_t>(count);
  context().count(Counter::Input, static_cast<std::int64_t>(count));
  streams_->put(Batch(output_layout(), std::move(columns), count));
  if (rows_left() == 0) throw LimitReached();
}

void DocumentStep::send_bad(const Pending& rows, const std::vector<Column>& values, RowError error) {
  if (const auto& file = rows.files[rows.file[error.row]]) error.message = file->path + ": " + error.message;
  if (!context().has_error_hop()) throw Error(ErrorKind::Data, error.message);
  if (rejects_ == Rejects::IncomingRow) return reject_incoming(rows.incoming[error.row], error.message);

  // The row is filled as far as the bad field (xml-data-error-hop).
  std::vector<Column> columns = incoming_columns({&rows.incoming[error.row], 1});
  for (std::size_t index = 0; index < fields_.size() && fields_[index].meta.name != error.field; ++index) {
    columns.push_back(values[index].slice(error.row, 1));
  }
  const RowMeta& layout = *output_layout();
  while (columns.size() < layout.size()) columns.push_back(Column::constant(layout[columns.size()].type, {}, 1));
  streams_->reject(Batch(output_layout(), std::move(columns), 1), {0, "", error.message});
}

std::vector<Column> DocumentStep::incoming_columns(std::span<const std::uint32_t> rows) const {
  std::vector<Column> columns;
  for (std::size_t index = 0; index < incoming_.columns().size(); ++index) {
    if (index != source_ || !options_.removes_field) columns.push_back(gather(incoming_.column(index), rows));
  }
  return columns;
}

void DocumentStep::add_origin(std::vector<Column>& columns, const Pending& rows, std::size_t first,
                              std::size_t count) const {
  const auto add = [&](const auto& value_of) {
    ColumnBuilder by_file((*output_layout())[columns.size()].type);
    for (const auto& file : rows.files) by_file.append(file ? value_of(*file) : Value());
    columns.push_back(gather(by_file.finish(), std::span(rows.file).subspan(first, count)));
  };
  if (options_.adds_file_name) add([](const FileInfo& file) { return Value(path_as_text(file.path)); });
  if (options_.adds_row_number) columns.push_back(counting_column(sent_ + 1, count));
  for (std::size_t index = 0; columns.size() < output_layout()->size(); ++index) {
    add([&](const FileInfo& file) { return options_.file_fields.values(file, Type::Integer)[index]; });
  }
}

}
