#include "connection/commits.h"
#include "samovar/sdk/convert.h"
#include "steps/common.h"
#include "steps/count_fields.h"

namespace samovar::database {
namespace {

struct ExecSqlRowSettings {
  std::string connection;
  std::string field;
  int commit = 0;
  bool from_file = false;
  bool in_one_piece = true;
  CountFields counts;

  void declare(Options& options) {
    declare_connection(options, connection, "CONNECTION_NAME");
    options.add("sql_field", field, "The field with the script.", "SQL_FIELD_NAME");
    options.add("commit", commit, "Commits after so many rows; 0 commits each statement.", "COMMIT_SIZE");
    options.add("sqlFromfile", from_file, "The field names a file with the script.", "READ_SQL_FROM_FILE");
    options.add("sendOneStatement", in_one_piece, "Sends the script in one piece.", "SEND_SINGLE_STATEMENT");
    counts.declare(options, "");
  }
};

class ExecSqlRow : public ConnectedStep<ExecSqlRowSettings, RowStep> {
 public:
  static constexpr StepTraits traits{.title = "Execute row SQL script",
                                     .summary = "Runs the SQL that each row brings.",
                                     .error_code = "ExecSQLRow001",
                                     .writes = true};
  using ConnectedStep::ConnectedStep;

  void open() override { commits_.emplace(connection(), settings().commit, Commits::Zero::Autocommit); }

  std::optional<RowMeta> bind(Binding& binding) override {
    field_ = binding.input().index_of(settings().field);
    formatter_.emplace(binding.input()[field_], conventions());
    return settings().counts.added_to(binding.input(), conventions());
  }

  void run(Streams& streams) override {
    commits_->guard([&] { RowStep::run(streams); });
  }

  void process(Row row, Output& output) override {
    const std::string text = formatter_->format(row[field_]);
    const std::string script = settings().from_file ? script_in(text) : text;
    ScriptCounts counts;
    const auto refusal =
        connection().probe([&] { counts = run_script(connection(), script, settings().in_one_piece); });
    if (refusal) throw Error(ErrorKind::Data, *refusal);
    commits_->wrote(1);
    for (const Column& column : settings().counts.columns({counts})) row.push_back(column.value(0));
    output.put_row(row);
  }

  void close() override { commits_->finish(); }

 private:
  /// A file that cannot be read is the row's fault.
  std::string script_in(const std::string& file) {
    try {
      return read_script(context(), file);
    } catch (const Error& error) {
      throw Error(ErrorKind::Data, error.cause());
    }
  }

  std::optional<Commits> commits_;
  std::size_t field_ = 0;
  std::optional<Formatter> formatter_;
};

}
}

SAMOVAR_STEP("ExecSQLRow", samovar::database::ExecSqlRow);
