#include "connection/commits.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/strings.h"
#include "steps/common.h"

namespace samovar::database {
namespace {

enum class Direction { In, Out, InOut };

struct Argument {
  std::string name;
  Direction direction = Direction::In;
  Type type = Type::String;

  void declare(Options& options) {
    options.add("name", name, "The field, which is new for an OUT argument.");
    options.choice("direction", direction,
                   {{"IN", Direction::In}, {"OUT", Direction::Out}, {"INOUT", Direction::InOut}},
                   "Whether the value goes in, comes out, or both.");
    options.add("type", type, "The type of an OUT argument.");
  }
};

struct DbProcSettings {
  std::string connection;
  VarText procedure;
  std::vector<Argument> arguments;
  std::string result;
  Type result_type = Type::Number;
  bool autocommit = true;

  void declare(Options& options) {
    declare_connection(options, connection, {});
    options.add("procedure", procedure, "The procedure or function, as SQL names it.");
    options.list("lookup/arg", arguments, "Its arguments.");
    options.add("result/name", result, "A new field for a function's value.");
    options.add("result/type", result_type, "The type of that field.");
    options.add("auto_commit", autocommit, "Commits each call, and not all at the end.");
  }
};

/// A MySQL variable holds a time as text.
std::string typed_variable(const std::string& variable, Type type) {
  if (is_temporal(type)) return "CAST(" + variable + " AS DATETIME(6))";
  if (type == Type::String || type == Type::Binary)
    return "CAST(" + variable + (type == Type::String ? " AS CHAR)" : " AS BINARY)");
  return variable + " + 0";
}

/// JDBC reads a null of these types as zero (db-proc-pg-function).
Value null_value(Type type) {
  if (type == Type::Integer) return 0;
  if (type == Type::Number) return 0.0;
  return type == Type::Boolean ? Value(false) : Value();
}

class DbProc : public ConnectedStep<DbProcSettings> {
 public:
  static constexpr StepTraits traits{.title = "Call DB procedure",
                                     .summary = "Calls a procedure or function for each row, or once without input.",
                                     .error_code = "DBP001",
                                     .writes = true};

  DbProc(const DbProcSettings& settings, StepContext& context) : ConnectedStep(settings, context) {
    const bool has_outputs = std::any_of(settings.arguments.begin(), settings.arguments.end(),
                                         [](const Argument& one) { return one.direction != Direction::In; });
    if (has_outputs && dialect().family != Family::PostgreSql && dialect().family != Family::MySql) {
      fail(ErrorKind::Unsupported, "OUT and INOUT arguments are not supported for the connection type {}",
           dialect().type);
    }
  }

  void open() override {
    commits_.emplace(connection(), 0,
                     settings().autocommit ? Commits::Zero::Autocommit : Commits::Zero::OneTransaction);
  }

  std::optional<RowMeta> bind(Binding& binding) override {
    RowMeta fields = binding.input();
    if (!settings().result.empty())
      outputs_.push_back(fields.add({.name = settings().result, .type = settings().result_type}));
    for (const Argument& argument : settings().arguments) {
      if (argument.direction == Direction::Out)
        outputs_.push_back(fields.add({.name = argument.name, .type = argument.type}));
      if (argument.direction == Direction::InOut) outputs_.push_back(binding.input().index_of(argument.name));
    }
    plan(binding.input(), fields);
    return fields;
  }

  void run(Streams& streams) override {
    commits_->guard([&] {
      if (!context().has_input()) call_for({streams.layout(), {}, 1}, streams);
      while (const auto input = streams.take()) call_for(*input, streams);
    });
  }

  void close() override { commits_->finish(); }

 private:
  struct Part {
    std::string sql;
    Projection values;
    std::unique_ptr<Statement> statement{};
  };

  /// The last statement returns the outputs. On MySQL they pass through session variables.
  void plan(const RowMeta& input, const RowMeta& output) {
    const bool is_function = !settings().result.empty();
    std::vector<std::string> marks;
    std::vector<std::string> variables;
    std::vector<std::size_t> sent;
    for (const Argument& argument : settings().arguments) {
      if (argument.direction != Direction::In && dialect().family == Family::MySql) {
        const std::string variable = marks.emplace_back(fmt::format("@samovar_{}", variables.size()));
        variables.push_back(typed_variable(variable, output[outputs_[variables.size()]].type));
        if (argument.direction == Direction::Out) continue;
        parts_.push_back({"SET " + variable + " = ?", {input, {input.index_of(argument.name)}}});
      } else if (argument.direction != Direction::Out) {
        marks.emplace_back("?");
        sent.push_back(input.index_of(argument.name));
      }
    }
    const std::string call = fmt::format("{}({})", context().expand(settings().procedure), join(marks, ", "));
    parts_.push_back({call_sql(call, is_function), {input, std::move(sent)}});
    if (!variables.empty()) parts_.push_back({"SELECT " + join(variables, ", "), {input, {}}});
  }

  std::string call_sql(const std::string& call, bool is_function) const {
    const Family family = dialect().family;
    if (family == Family::PostgreSql) return "SELECT * FROM " + call + " AS result";
    if (!is_function) return family == Family::MySql ? "CALL " + call : "{call " + call + "}";
    if (family == Family::Db2) return "VALUES " + call;
    return "SELECT " + call + (family == Family::Oracle ? " FROM dual" : "");
  }

  void call_for(const Batch& input, Streams& streams) {
    for (std::size_t row = 0; row < input.rows(); ++row) {
      Row result;
      const auto refusal = connection().probe([&] { result = call(input.slice(row, 1)); });
      if (refusal) {
        streams.reject(input, {.row = row, .message = *refusal});
        continue;
      }
      commits_->wrote(1);
      streams.put_row(result);
    }
  }

  Row call(const Batch& input) {
    Batch values;
    for (Part& part : parts_) {
      if (!part.statement) part.statement = connection().prepare(part.sql, part.values.fields(), {.row_limit = 1});
      RowErrors errors;
      const Batch parameters = part.values.apply(input, errors);
      errors.throw_first();
      values = part.statement->run(parameters).rows;
    }
    if (!outputs_.empty() && (values.empty() || values.columns().size() != outputs_.size())) {
      fail(ErrorKind::Data, "the call returned {} values; expected {}", values.empty() ? 0 : values.columns().size(),
           outputs_.size());
    }
    Row row = input.row(0);
    row.resize(output_layout()->size());
    for (std::size_t index = 0; index < outputs_.size(); ++index) {
      const Type type = (*output_layout())[outputs_[index]].type;
      const Value value = values.column(index).value(0);
      row[outputs_[index]] =
          value.is_null() ? null_value(type) : Converter(values.fields()[index], type, conventions()).convert(value);
    }
    return row;
  }

  std::optional<Commits> commits_;
  std::vector<std::size_t> outputs_;  ///< The fields that the returned values go to.
  std::vector<Part> parts_;
};

}
}

SAMOVAR_STEP("DBProc", samovar::database::DbProc);
