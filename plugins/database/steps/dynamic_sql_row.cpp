#include "samovar/sdk/batch_store.h"
#include "samovar/sdk/convert.h"
#include "steps/common.h"

namespace samovar::database {
namespace {

struct DynamicSqlRowSettings {
  std::string connection;
  VarText sql;
  std::string field;
  int limit = 0;
  bool outer = false, variables = false, only_on_change = false;

  void declare(Options& options) {
    declare_connection(options, connection, {});
    options.add("sql", sql, "A query with the columns that the rows' queries have; it is not run.");
    options.add("sql_fieldname", field, "The field with the row's query.");
    options.add("rowlimit", limit, "The most results for each row, or 0 for all.");
    options.add("outer_join", outer, "Keeps a row that has no result.");
    options.add("replace_vars", variables, "Replaces variables in the queries.");
    options.add("query_only_on_change", only_on_change, "Reuses the results while the query stays the same.");
  }
};

class DynamicSqlRow : public ConnectedStep<DynamicSqlRowSettings, RowStep> {
 public:
  static constexpr StepTraits traits{.title = "Dynamic SQL row",
                                     .summary = "Joins each row with the results of the query that it brings.",
                                     .error_code = "DynamicSQLRow001"};
  using ConnectedStep::ConnectedStep;

  std::optional<RowMeta> bind(Binding& binding) override {
    field_ = binding.input().index_of(settings().field);
    formatter_.emplace(binding.input()[field_], conventions());
    if (!connection().is_in_use()) return {};
    added_ = connection().describe(expanded(settings().sql.raw));
    RowMeta fields = binding.input();
    for (const ValueMeta& field : *added_) fields.add(field);
    return fields;
  }

  void process(Row row, Output& output) override {
    const std::string sql = expanded(formatter_->format(row[field_]));
    if (!settings().only_on_change || sql != last_sql_) query(sql);
    context().count(Counter::Input, static_cast<std::int64_t>(results_.rows()) + 1);
    const std::size_t width = row.size();
    row.resize(width + added_->size());
    if (results_.empty() && settings().outer) output.put_row(row);
    for (std::size_t index = 0; index < results_.size(); ++index) {
      const Batch batch = results_.at(index);
      for (std::size_t result = 0; result < batch.rows(); ++result) {
        for (std::size_t column = 0; column < added_->size(); ++column)
          row[width + column] = batch.column(column).value(result);
        output.put_row(row);
      }
    }
  }

 private:
  std::string expanded(const std::string& sql) const { return settings().variables ? context().expand({sql}) : sql; }

  void query(const std::string& sql) {
    last_sql_.reset();
    results_.clear();
    std::unique_ptr<Cursor> cursor;
    const auto refusal =
        connection().probe([&] { cursor = connection().stream(sql, {}, std::max(settings().limit, 0)); });
    if (refusal) throw Error(ErrorKind::Data, *refusal);
    while (const auto batch = cursor->next()) results_.add(conformed(*batch, added_, conventions()));
    last_sql_ = sql;
  }

  std::size_t field_ = 0;
  std::optional<Formatter> formatter_;
  Layout added_;
  std::optional<std::string> last_sql_;
  BatchStore results_{context().memory()};
};

}
}

SAMOVAR_STEP("DynamicSQLRow", samovar::database::DynamicSqlRow);
