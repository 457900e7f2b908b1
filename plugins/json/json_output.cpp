#include <algorithm>
#include <cmath>

#include "samovar/expr/java_hash.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/encoding.h"
#include "samovar/sdk/file_list.h"
#include "samovar/sdk/json_text.h"
#include "samovar/sdk/number_text.h"
#include "samovar/sdk/step.h"
#include "samovar/sdk/strings.h"

namespace samovar::json {
namespace {

enum class Target { Field, File, Both };

struct Member {
  std::string field;
  VarText key;

  void declare(Options& options) {
    options.add("name", field, "The incoming field.", "JSON_FIELDNAME");
    options.add("element", key, "Its key in the object.", "JSON_ELEMENTNAME");
  }
};

struct JsonOutputSettings {
  Target target = Target::Field;
  VarText output_field;
  VarText bloc_name;
  VarText bloc_rows;
  bool splits_members = false;
  std::vector<Member> members;
  VarText file;
  OutputNaming naming;
  VarText encoding;
  WriteMode mode;
  bool opens_late = false;
  bool adds_to_result = false;

  void declare(Options& options) {
    options.choice("operation_type", target,
                   {{"outputvalue", Target::Field}, {"writetofile", Target::File}, {"both", Target::Both}},
                   "Where the text goes.", "OPERATION");
    options.add("outputValue", output_field, "The field for the text.", "OUTPUT_VALUE");
    options.add("jsonBloc", bloc_name, "The key of the array; without one the text is a bare array.", "JSON_BLOC_NAME");
    options.add("nrRowsInBloc", bloc_rows, "How many rows go into each text, or 0 for all.", "NR_ROWS_IN_BLOC");
    options.add("compatibility_mode", splits_members, "Whether each field is an object of its own.",
                "COMPATIBILITY_MODE");
    options.list("fields/field", members, "The members of each row's object.");
    options.add("file/name", file, "The file's name. Unless `nrRowsInBloc` is 0, each bloc has a numbered file.",
                "FILE_NAME");
    naming.declare(options);
    options.add("encoding", encoding, "The character encoding, if not the default one.", "ENCODING");
    options.add("file/append", mode.append, "Whether to add to an existing file.", "APPEND");
    options.add("file/create_parent_folder", mode.create_folders, "Whether to create the file's folder.",
                "CREATE_PARENT_FOLDER");
    options.add("file/DoNotOpenNewFileInit", opens_late, "Whether no rows mean no file.", "DONT_CREATE_AT_START");
    options.add("AddToResult|addtoresult", adds_to_result, "Whether the files are added to the result.",
                "ADD_TO_RESULT");
    options.unsupported("file/servlet_output", "writing to a servlet");
  }
};

class JsonOutput final : public WithSettings<JsonOutputSettings> {
 public:
  static constexpr StepTraits traits{.title = "JSON output",
                                     .summary = "Turns blocs of rows into JSON arrays, in a field or in files.",
                                     .writes = true};

  JsonOutput(const Settings& settings, StepContext& context)
      : WithSettings(settings, context),
        to_file_(settings.target != Target::Field),
        to_field_(settings.target != Target::File),
        bloc_rows_(parse_integer(context.expand(settings.bloc_rows)).value_or(0)),
        charset_(to_file_ ? context.expand(settings.encoding) : "UTF-8", conventions()),
        namer_(settings.naming, context) {
    if (to_field_ && settings.output_field.empty()) fail(ErrorKind::Invalid, "the field for the text has no name");
    if (to_file_ && settings.file.empty()) fail(ErrorKind::Invalid, "the file has no name");
    if (const std::string name = context.expand(settings.bloc_name); !name.empty()) {
      append_json_string(opening_ = "{", name, JsonEscapes::AsWritten);
      opening_ += ":[";
      closing_ = "]}";
    }
  }

  void open() override {
    if (to_file_ && !settings().opens_late) open_file();
  }

  std::optional<RowMeta> bind(Binding& binding) override {
    RowMeta fields = binding.input();
    for (const Member& member : settings().members) {
      const std::size_t index = fields.index_of(member.field);
      const std::string name = member.key.empty() ? "null" : context().expand(member.key);
      std::string key;
      append_json_string(key, name, JsonEscapes::AsWritten);
      key += ':';
      if (!settings().splits_members) std::erase_if(members_, [&](const Bound& earlier) { return earlier.key == key; });
      members_.push_back({index, name, key, Formatter(fields[index], conventions())});
    }
    if (!settings().splits_members) order_as_hash_map(members_, &Bound::name);  // products-xls-to-json
    if (to_field_) fields.add({context().expand(settings().output_field)});
    return fields;
  }

  void run(Streams& streams) override {
    while (const auto batch = streams.take()) write(*batch, streams);
    if (rows_in_bloc_ == 0) return;
    end_bloc();
    if (!to_field_) return;
    // No incoming row goes with the last, short bloc (json-output-to-field).
    Row row(output_layout()->size());
    row.back() = texts_.finish().value(0);
    streams.put_row(row);
  }

  void close() override {
    if (rows_in_bloc_ > 0) end_bloc();
    if (sink_) sink_->finish();
  }

 private:
  struct Bound {
    std::size_t index;
    std::string name;
    std::string key;  ///< With its quotes and colon.
    Formatter formatter;
  };

  void write(const Batch& batch, Streams& streams) {
    std::vector<Column> columns;
    for (const Bound& member : members_) {
      const Column& values = batch.column(member.index);
      const bool is_bare = is_numeric(values.type()) || values.type() == Type::Boolean;
      columns.push_back(is_bare ? values : member.formatter.format(values));
    }
    Selection last_rows;
    for (std::uint32_t row = 0; row < batch.rows(); ++row) {
      text_ += rows_in_bloc_ == 0 ? std::string_view(opening_) : ",";
      append_object(columns, row);
      if (++rows_in_bloc_ != bloc_rows_) continue;
      end_bloc();
      last_rows.push_back(row);
    }
    if (to_field_) return streams.put(gather(batch, last_rows).extended(output_layout(), {texts_.finish()}));
    if (!text_.empty()) write_text();
    text_.clear();
    context().count(Counter::Output, static_cast<std::int64_t>(batch.rows()));
    streams.put(batch);
  }

  void append_object(const std::vector<Column>& columns, std::size_t row) {
    text_ += '{';
    for (std::size_t index = 0; index < members_.size(); ++index) {
      if (index > 0) text_ += settings().splits_members ? "},{" : ",";
      text_ += members_[index].key;
      append_value(columns[index], row);
    }
    text_ += '}';
    if (text_.size() > std::size_t{1} << 30) fail(ErrorKind::Failure, "a bloc is over 1 GB; give it fewer rows");
  }

  void append_value(const Column& values, std::size_t row) {
    if (values.is_null(row) || (values.type() == Type::Number && !std::isfinite(values.cells<double>()[row]))) {
      text_ += "null";
      return;
    }
    switch (values.type()) {
      case Type::Boolean: text_ += values.cells<bool>()[row] ? "true" : "false"; break;
      case Type::Integer: text_ += std::to_string(values.cells<std::int64_t>()[row]); break;
      case Type::Number: text_ += java_double_text(values.cells<double>()[row]); break;
      case Type::BigNumber: text_ += Decimal(values.cells<DecimalCell>()[row]).to_string(); break;
      default: append_json_string(text_, values.cells<Text>()[row].view(), JsonEscapes::AsWritten);
    }
  }

  void end_bloc() {
    text_ += closing_;
    rows_in_bloc_ = 0;
    if (to_field_) {
      texts_.append_text(text_);
      context().count(Counter::Output, 1);
    }
    if (to_file_) {
      context().check_stop();
      write_text();
      std::exchange(sink_, nullptr)->finish();
    }
    text_.clear();
  }

  void write_text() {
    if (!sink_) open_file();
    sink_->write(text_);
  }

  void open_file() {
    // Kettle takes the size as written, so none or a variable numbers the files too (json-output-file-numbers).
    const bool is_numbered = parse_integer(settings().bloc_rows.raw).value_or(1) > 0 &&
                             !context().variables().is_on("KETTLE_JSON_OUTPUT_FORCE_SAME_OUTPUT_FILE");
    const auto number = is_numbered ? std::optional(files_opened_++) : std::nullopt;
    const std::string path =
        context().files().resolve(namer_.stem(context().expand(settings().file), number) + namer_.extension());
    sink_ = charset_.encoding(context().files().write(path, settings().mode), path);
    if (settings().adds_to_result) add_result_file(context(), path, "This file was created by a JSON output step");
  }

  bool to_file_;
  bool to_field_;
  std::int64_t bloc_rows_;
  Charset charset_;
  OutputNamer namer_;
  std::string opening_ = "[";
  std::string closing_ = "]";
  std::vector<Bound> members_;
  std::string text_;
  ColumnBuilder texts_{Type::String};
  std::int64_t rows_in_bloc_ = 0;
  std::int64_t files_opened_ = 0;
  std::unique_ptr<ByteSink> sink_;
};

}

SAMOVAR_STEP("JsonOutput", JsonOutput);

}
