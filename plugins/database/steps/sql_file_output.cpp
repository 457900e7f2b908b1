#include "connection/parameters.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/date_mask.h"
#include "samovar/sdk/encoding.h"
#include "samovar/sdk/flow.h"
#include "samovar/sdk/strings.h"
#include "steps/common.h"

namespace samovar::database {
namespace {

struct SqlFileOutputSettings {
  std::string connection;
  VarText schema, table, encoding, file, extension;
  std::string date_mask;
  bool truncate = false, create = false, to_result = false, new_lines = false;
  bool make_folder = false, append = false, add_copy = false, add_date = false, add_time = false, opens_late = false;
  int split_every = 0;

  void declare(Options& options) {
    declare_connection(options, connection, {});
    options.add("schema", schema, "The table's schema.");
    options.add("table", table, "The table that the statements name.");
    options.add("create", create, "Starts with CREATE TABLE.");
    options.add("truncate", truncate, "Starts by emptying the table.");
    options.add("dateformat", date_mask, "The mask of Dates, in place of their own.");
    options.add("StartNewLine", new_lines, "Puts each statement on a line of its own.");
    options.add("encoding", encoding, "The file's encoding.");
    options.add("AddToResult", to_result, "Adds the file to the result.");
    options.add("file/name", file, "The file, without its extension.");
    options.add("file/extention", extension, "The extension.");
    options.add("file/create_parent_folder", make_folder, "Creates the file's folder.");
    options.add("file/append", append, "Adds to an existing file.");
    options.add("file/split", add_copy, "Adds the step copy's number to the name.");
    options.add("file/add_date", add_date, "Adds the date to the name.");
    options.add("file/add_time", add_time, "Adds the time to the name.");
    options.add("file/splitevery", split_every, "Starts a numbered file after so many rows; the first has one fewer.");
    options.add("file/DoNotOpenNewFileInit", opens_late, "Creates no file unless a row comes.");
  }
};

class SqlFileOutput : public ConnectedStep<SqlFileOutputSettings> {
 public:
  static constexpr StepTraits traits{.title = "SQL file output",
                                     .summary = "Writes an INSERT statement for each row to a file.",
                                     .error_code = "SFO001",
                                     .writes = true};
  using ConnectedStep::ConnectedStep;

  /// The connection only chooses the dialect.
  void open() override {
    if (context().expand(settings().table).empty()) fail(ErrorKind::Invalid, "no table is named");
    table_ = dialect().table(context().expand(settings().schema), context().expand(settings().table));
    if (!settings().opens_late) start_file();
  }

  std::optional<RowMeta> bind(Binding& binding) override {
    std::vector<std::string> names;
    std::vector<std::size_t> all;
    for (ValueMeta field : binding.input()) {
      all.push_back(names.size());
      names.push_back(dialect().quote(field.name));
      definitions_.push_back(names.back() + " " + dialect().column_type(field));
      if (field.type == Type::Date && !settings().date_mask.empty()) field.mask = settings().date_mask;
      if (is_oracle_date(field.type)) field.mask = "yyyy/MM/dd HH:mm:ss";
      formatters_.emplace_back(field, conventions());
    }
    values_ = Projection(binding.input(), std::move(all));
    head_ = fmt::format("INSERT INTO {}({}) VALUES (", table_, join(names, ", "));
    return binding.input();
  }

  void run(Streams& streams) override {
    while (const auto input = streams.take()) {
      RowErrors errors;
      const Batch values = values_.apply(*input, errors);
      streams.screen(*input, errors, [&](const Selection& good) {
        write(filter(values, good));
        streams.put(filter(*input, good));
      });
    }
  }

  void close() override {
    if (sink_) sink_->finish();
  }

 private:
  bool is_oracle_date(Type type) const {
    return type == Type::Date && dialect().family == Family::Oracle && settings().date_mask.empty();
  }

  void start_file() {
    close();
    const auto now = [&](const char* mask) { return DateMask(mask, conventions()).format(current_millis()); };
    std::string name = context().expand(settings().file);
    if (settings().add_date) name += "_" + now("yyyyMMdd");
    if (settings().add_time) name += "_" + now("HHmmss");
    if (settings().add_copy) name += fmt::format("_{}", context().copy());
    if (settings().split_every > 0) name += fmt::format("_{}", files_++);
    if (!settings().extension.empty()) name += "." + context().expand(settings().extension);
    const std::string path = context().files().resolve(name);
    if (settings().make_folder) context().files().create_folders(parent_folder(path));
    sink_ = Charset(context().expand(settings().encoding), conventions())
                .encoding(context().files().write(path, {.append = settings().append}), path);
    if (settings().to_result) context().flow().add_result_file({.path = path});
  }

  /// For MySQL an apostrophe follows a backslash, as in its dumps.
  std::string text_literal(std::string_view text) const {
    std::string sql = dialect().literal(text);
    if (dialect().family != Family::MySql) return sql;
    for (std::size_t at = sql.find('\'', 1); at + 1 < sql.size(); at = sql.find('\'', at + 2)) sql[at] = '\\';
    return sql;
  }

  std::string literal(ParameterColumn& value, std::size_t row, std::string_view text) const {
    const Type type = value.type();
    if (value.is_null(row) || (text.empty() && conventions().empty_is_null)) return "null";
    if (is_oracle_date(type)) return fmt::format("TO_DATE('{}', 'YYYY/MM/DD HH24:MI:SS')", text);
    if (type == Type::Date && text.find_first_of("'\\") == std::string_view::npos) return fmt::format("'{}'", text);
    if (is_numeric(type) && parse_double(strip(text))) return std::string(text);
    if (type == Type::String || type == Type::Boolean || type == Type::Date) return text_literal(text);
    // Kettle writes these bare, also a number with a comma, which is not SQL.
    std::string plain;
    value.append_text(plain, row);
    if (type != Type::Binary) return is_numeric(type) ? plain : "'" + plain + "'";
    return dialect().family == Family::PostgreSql ? "decode('" + plain + "', 'hex')" : "X'" + plain + "'";
  }

  void write(const Batch& rows) {
    std::vector<ParameterColumn> values = ParameterColumn::all(rows, zone_);
    std::vector<Column> texts;
    for (std::size_t index = 0; index < values.size(); ++index) {
      texts.push_back(values[index].type() == Type::Binary ? rows.column(index)
                                                           : formatters_[index].format(rows.column(index)));
    }
    for (std::size_t row = 0; row < rows.rows(); ++row, ++written_) {
      if (!sink_ || (written_ > 0 && settings().split_every > 0 && (written_ + 1) % settings().split_every == 0))
        start_file();
      if (written_ == 0 && settings().create) sink_->write(create_table_sql(table_, definitions_) + "\n\n");
      if (written_ == 0 && settings().truncate) sink_->write(dialect().truncate_sql(table_) + ";\n\n");
      std::vector<std::string> literals;
      for (std::size_t index = 0; index < values.size(); ++index) {
        literals.push_back(literal(values[index], row, texts[index].cells<Text>()[row].view()));
      }
      sink_->write(head_ + join(literals, ",") + (settings().new_lines ? ");\n" : ");"));
    }
    context().count(Counter::Output, static_cast<std::int64_t>(rows.rows()));
  }

  TimeZone zone_{conventions().zone};
  std::string table_, head_;
  std::vector<std::string> definitions_;
  Projection values_;
  std::vector<Formatter> formatters_;
  std::unique_ptr<ByteSink> sink_;
  std::int64_t written_ = 0;
  int files_ = 0;
};

}
}

SAMOVAR_STEP("SQLFileOutput", samovar::database::SqlFileOutput);
