#include <numeric>

#include "samovar/sdk/flow.h"
#include "samovar/sdk/strings.h"
#include "steps/common.h"

namespace samovar::database {
namespace {

struct TableInputSettings {
  std::string connection;
  VarText sql;
  VarText limit;
  InfoStep lookup;
  bool each_row = false;
  bool variables = false;
  bool lazy = false;
  bool cached_fields = false;

  void declare(Options& options) {
    declare_connection(options, connection);
    options.add("sql", sql, "The query, with a ? for each value from the lookup step.", "SQL");
    options.add("limit", limit,
                "The most rows to read from each run of the query, or all unless it is a positive number.", "LIMIT");
    options.add("lookup", lookup, "The step whose fields fill the ? marks, one row after the other.");
    options.add("execute_each_row", each_row, "Runs the query once for each row of that step.", "EXECUTE_FOR_EACH_ROW");
    options.add("variables_active", variables, "Replaces variables in the query.", "REPLACE_VARIABLES");
    options.add("lazy_conversion_active", lazy, "Changes nothing.", "LAZY_CONVERSION");
    options.add("cached_row_meta_active", cached_fields, "Changes nothing: the server tells the fields.",
                "CACHED_ROW_META");
  }
};

/// All values of all rows, as one row.
Batch all_values(Input& input, const std::string& step) {
  constexpr std::size_t most_values = 65'535;
  std::vector<ValueMeta> fields;
  std::vector<Column> columns;
  while (const auto batch = input.take()) {
    if (columns.size() + batch->rows() * batch->fields().size() > most_values) {
      fail(ErrorKind::Failure, "the step {} gives more than the limit of {} parameters", quote(step), most_values);
    }
    for (std::size_t row = 0; row < batch->rows(); ++row) {
      fields.insert(fields.end(), batch->fields().begin(), batch->fields().end());
      for (const Column& column : batch->columns()) columns.push_back(column.slice(row, 1));
    }
  }
  if (columns.empty()) fail(ErrorKind::Failure, "the step {} gave no row for the query's parameters", quote(step));
  return {make_layout(RowMeta(std::move(fields))), std::move(columns), 1};
}

class TableInput : public ConnectedStep<TableInputSettings> {
 public:
  static constexpr StepTraits traits{.title = "Table input", .summary = "Reads the rows of a query."};
  using ConnectedStep::ConnectedStep;

  /// It connects only when it runs (connection-refused).
  void open() override {
    sql_ = settings().variables ? context().expand(settings().sql) : settings().sql.raw;
    limit_ = std::max<std::int64_t>(parse_integer(context().expand(settings().limit)).value_or(0), 0);
    if (sql_.empty()) fail(ErrorKind::Invalid, "there is no query");
  }

  std::optional<RowMeta> bind(Binding& /*binding*/) override { return {}; }

  void run(Streams& streams) override {
    const bool looks_up = context().flow().meta().find_step(settings().lookup.name).has_value();
    Input* lookup = looks_up ? &streams.info(settings().lookup) : nullptr;
    if (!settings().each_row) {
      read(lookup != nullptr ? all_values(*lookup, settings().lookup.name) : Batch(), streams);
    } else if (lookup != nullptr) {
      read_for_each(*lookup, streams);
    }
    if (layout_) streams.announce(layout_);
  }

 private:
  void read_for_each(Input& lookup, Output& output) {
    std::optional<std::string> for_arrays;
    bool asked = false;
    while (const auto batch = take_ready(lookup, context(), context().batch_rows())) {
      if (batch->rows() >= few_rows && !std::exchange(asked, true)) {
        for_arrays = connection().query_for_arrays(sql_, *batch, limit_);
      }
      if (for_arrays) {
        pass_on(*connection().stream_for_arrays(*for_arrays, *batch), 1, output);
      } else {
        for (std::size_t row = 0; row < batch->rows(); ++row) read(batch->slice(row, 1), output);
      }
    }
  }

  void read(const Batch& parameters, Output& output) {
    pass_on(*connection().stream(sql_, parameters, limit_), 0, output);
  }

  /// Leaves out the last `hidden` columns.
  void pass_on(Cursor& cursor, std::size_t hidden, Output& output) {
    std::vector<std::size_t> indexes(cursor.layout()->size() - hidden);
    std::iota(indexes.begin(), indexes.end(), 0);
    const Projection shown(*cursor.layout(), std::move(indexes));
    // SQLite and MySQL may type a column by its values, so the first query with rows decides.
    if (!has_rows_) {
      std::vector<ValueMeta> fields(shown.fields().begin(), shown.fields().end());
      // Kettle gives the Strings of these types no length here, so text output does not pad them.
      const bool drops_lengths = dialect().type == "MYSQL" || dialect().type == "MARIADB";
      for (ValueMeta& field : fields) {
        field.origin = context().name();
        if (drops_lengths && field.type == Type::String) field.length = -1;
      }
      layout_ = make_layout(RowMeta(std::move(fields)));
    }
    while (const auto batch = cursor.next()) {
      has_rows_ = true;
      context().count(Counter::Input, static_cast<std::int64_t>(batch->rows()));
      output.put(conformed(shown.of(*batch), layout_, conventions()));
    }
  }

  std::string sql_;
  std::size_t limit_ = 0;
  Layout layout_;
  bool has_rows_ = false;
};

}
}

SAMOVAR_STEP("TableInput", samovar::database::TableInput);
