#include <algorithm>

#include "keyed/lookup.h"
#include "samovar/sdk/step.h"

namespace samovar::database {
namespace {

struct DbJoinSettings {
  std::string connection;
  VarText sql;
  bool expand_sql = false;
  bool outer = false;
  int row_limit = 0;
  std::vector<std::string> parameters;

  void declare(Options& options) {
    declare_connection(options, connection, {});
    options.add("sql", sql, "The query, with a ? mark for each parameter.");
    options.add("replace_vars", expand_sql, "Whether variables in the query are replaced.");
    options.add("outer_join", outer, "Whether a row without a result passes on, with nulls.");
    options.add("rowlimit", row_limit, "How many result rows to keep for each row; 0 keeps all.");
    options.list("parameter/field", "name", parameters, "The fields that the marks stand for.");
  }
};

class DbJoin : public ConnectedStep<DbJoinSettings> {
 public:
  static constexpr StepTraits traits{
      .title = "Database join",
      .summary = "Runs a query for each row, and joins the row with each of its results.",
      .error_code = "DBJOIN001"};
  using ConnectedStep::ConnectedStep;

  void open() override { connection().open(); }

  std::optional<RowMeta> bind(Binding& binding) override {
    parameters_ = {binding.input(), binding.input().indexes_of(settings().parameters)};
    if (!connection().is_open()) return {};
    result_ = connection().describe(sql_, parameters_.fields());
    query_ = connection().prepare(sql_, parameters_.fields(), {.row_limit = row_limit_});
    RowMeta output = binding.input();
    for (const ValueMeta& field : *result_) output.add(field);
    return output;
  }

  void run(Streams& streams) override {
    while (const auto input = take_ready(streams, context(), context().batch_rows())) {
      RowErrors errors;
      const Batch given = parameters_.apply(*input, errors);
      const auto work = [&](std::size_t first, std::size_t most) {
        const std::size_t count = std::min(most, window_);
        const Outcome outcome = ask(given.slice(first, count));
        streams.put(joined(input->slice(first, count), outcome));
        // The results of a window are in memory together.
        window_ = std::clamp<std::size_t>(count * context().batch_rows() / (outcome.rows.rows() + 1), 1, 2 * window_);
        window_ = std::min(window_, context().batch_rows());
        return progress_of(outcome.refused, count);
      };
      stretches_.run(input->rows(), errors, work, [&](const RowError& error) { streams.reject(*input, error); });
    }
  }

 private:
  Outcome ask(const Batch& rows) {
    if (rows.rows() >= few_rows && !std::exchange(tried_arrays_, true)) {
      const auto sql = connection().query_for_arrays(sql_, rows, row_limit_);
      if (sql) for_arrays_ = connection().prepare(*sql, parameters_.fields(), {.arrays = true});
    }
    auto outcome = for_arrays_ ? run_on_arrays(connection(), *for_arrays_, rows) : std::nullopt;
    return outcome ? std::move(*outcome) : query_->run_each(rows, OnRefusal::Stop);
  }

  Batch joined(const Batch& rows, const Outcome& outcome) const {
    Selection left;
    Selection right;
    std::uint32_t next = 0;
    for (std::uint32_t row = 0; row < outcome.counts.size() - outcome.refused.list().size(); ++row) {
      if (outcome.counts[row] == 0 && settings().outer) right.push_back(no_row);
      for (std::int64_t match = 0; match < outcome.counts[row]; ++match) right.push_back(next++);
      left.resize(right.size(), row);
    }
    RowErrors errors;
    const Batch results = gather_as(result_, outcome.rows, right, conventions(), errors);
    errors.throw_first();
    context().count(Counter::Input, next);
    return gather(rows, left).extended(output_layout(), results.columns());
  }

  std::string sql_ = settings().expand_sql ? context().expand(settings().sql) : settings().sql.raw;
  std::size_t row_limit_ = std::max(settings().row_limit, 0);
  Stretches stretches_;
  Projection parameters_;
  Layout result_;
  std::unique_ptr<Statement> query_;
  std::unique_ptr<Statement> for_arrays_;
  bool tried_arrays_ = false;
  std::size_t window_ = 1;
};

}

SAMOVAR_STEP("DBJoin", DbJoin);

}
