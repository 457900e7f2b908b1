#include "connection/sql_text.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/strings.h"
#include "steps/common.h"
#include "steps/count_fields.h"

namespace samovar::database {
namespace {

struct ExecSqlSettings {
  std::string connection;
  VarText sql;
  bool each_row = false, in_one_piece = false, variables = false, quotes = false, binds = false;
  std::vector<std::string> arguments;
  CountFields counts;

  void declare(Options& options) {
    declare_connection(options, connection);
    options.add("sql", sql, "The script.", "SQL");
    options.add("execute_each_row", each_row, "Runs it for each row, not once before any row moves.",
                "EXECUTE_FOR_EACH_ROW");
    options.add("single_statement", in_one_piece, "Sends it in one piece.", "EXECUTE_AS_SINGLE_STATEMENT");
    options.add("replace_variables", variables, "Replaces variables in it.", "REPLACE_VARIABLES");
    options.add("quoteString", quotes, "Puts Strings into the text as SQL literals.", "QUOTE_STRINGS");
    options.add("set_params", binds, "Binds the fields, and does not put their text in place of each ?.",
                "BIND_PARAMETERS");
    options.list("arguments/argument", "name", arguments, "The fields for the ? marks.", "PARAMETER_NAME");
    counts.declare(options, "_FIELD");
  }
};

class ExecSql : public ConnectedStep<ExecSqlSettings> {
 public:
  static constexpr StepTraits traits{.title = "Execute SQL script",
                                     .summary = "Runs SQL once during initialisation, or for each row.",
                                     .error_code = "ExecSQL001",
                                     .writes = true};
  using ConnectedStep::ConnectedStep;

  void open() override {
    sql_ = settings().variables ? context().expand(settings().sql) : settings().sql.raw;
    connection().open();
    if (!settings().each_row) once_ = run_script(connection(), sql_, settings().in_one_piece);
  }

  std::optional<RowMeta> bind(Binding& binding) override {
    if (!settings().each_row) return settings().counts.added_to({}, conventions());
    arguments_ = Projection(binding.input(), binding.input().indexes_of(settings().arguments));
    if (!is_bound()) {
      for (const ValueMeta& field : arguments_.fields()) formatters_.emplace_back(field, conventions());
      const std::size_t marks = split(sql_, '?').size() - 1;
      if (marks > formatters_.size()) {
        fail(ErrorKind::Invalid, "the script has {} ? marks, but there are {} fields for them", marks,
             formatters_.size());
      }
    }
    return settings().counts.added_to(binding.input(), conventions());
  }

  void run(Streams& streams) override {
    if (!settings().each_row) return streams.put({output_layout(), settings().counts.columns({once_}), 1});
    while (const auto input = streams.take()) {
      RowErrors bad;
      const Batch values = arguments_.apply(*input, bad);
      const auto work = [&](std::size_t first, std::size_t count) {
        std::vector<ScriptCounts> counts;
        auto refusal = is_bound() ? run_bound(values.slice(first, count), counts) : run_as_text(values, first, counts);
        streams.put(input->slice(first, counts.size()).extended(output_layout(), settings().counts.columns(counts)));
        return Stretches::Progress{counts.size(), std::move(refusal)};
      };
      stretches_.run(input->rows(), bad, work, [&](const RowError& error) { streams.reject(*input, error); });
    }
  }

 private:
  struct Part {
    std::string word;
    Projection values;
    std::unique_ptr<Statement> statement;
  };

  bool is_bound() const { return settings().binds && !settings().arguments.empty(); }

  /// The statements of a script each take all the fields. Those of one piece take them in turn.
  void prepare() {
    const Family family = dialect().family;
    const bool in_turn = settings().in_one_piece;
    std::vector<std::string> statements =
        split_script(sql_, family, in_turn ? DollarQuotes::Protect : DollarQuotes::Ignore);
    if (in_turn && dialect().driver == Driver::Odbc) statements = {sql_};
    std::size_t next = 0;
    for (const std::string& sql : statements) {
      const std::size_t marks = split_at_marks(sql, family).size() - 1;
      const bool takes_rest = !in_turn || &sql == &statements.back();
      std::vector<std::size_t> indexes;
      for (next = in_turn ? next : 0; next < arguments_.fields().size() && (takes_rest || indexes.size() < marks);) {
        indexes.push_back(next++);
      }
      Projection values(arguments_.fields(), std::move(indexes));
      auto statement = connection().prepare(sql, values.fields());
      parts_.push_back({first_word(sql, family), std::move(values), std::move(statement)});
    }
  }

  std::optional<std::string> run_bound(Batch rows, std::vector<ScriptCounts>& counts) {
    if (parts_.empty()) prepare();
    if (parts_.size() > 1) rows = rows.slice(0, 1);
    counts.resize(rows.rows());
    for (const Part& part : parts_) {
      RowErrors none;
      const Outcome outcome = part.statement->run_each(part.values.apply(rows, none), OnRefusal::Stop);
      Stretches::Progress progress = progress_of(outcome.refused, rows.rows());
      counts.resize(progress.done);
      const bool is_counted = !settings().in_one_piece || (&part == parts_.data() && part.word != "select");
      for (std::size_t row = 0; is_counted && row < counts.size(); ++row)
        counts[row].add(part.word, outcome.counts[row]);
      if (progress.refusal) return std::move(progress.refusal);
    }
    return {};
  }

  std::optional<std::string> run_as_text(const Batch& values, std::size_t row, std::vector<ScriptCounts>& counts) {
    const std::vector<std::string_view> pieces = split(sql_, '?');
    std::string sql(pieces[0]);
    for (std::size_t index = 0; index + 1 < pieces.size(); ++index) {
      const std::string text = formatters_[index].format(values.column(index).value(row));
      sql += settings().quotes && values.fields()[index].type == Type::String ? dialect().literal(text) : text;
      sql += pieces[index + 1];
    }
    return connection().probe([&] { counts.push_back(run_script(connection(), sql, settings().in_one_piece)); });
  }

  std::string sql_;
  ScriptCounts once_;
  Projection arguments_;
  std::vector<Formatter> formatters_;
  std::vector<Part> parts_;
  Stretches stretches_;
};

}
}

SAMOVAR_STEP("ExecSQL", samovar::database::ExecSql);
