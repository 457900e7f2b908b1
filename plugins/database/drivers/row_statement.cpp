#include "drivers/row_statement.h"

namespace samovar::database {

Outcome RowStatement::run(const Batch& parameters) {
  Outcome outcome = run_rows(parameters, OnRefusal::Stop, false);
  outcome.refused.throw_first();
  return outcome;
}

Outcome RowStatement::run_each(const Batch& parameters, OnRefusal on_refusal) {
  return run_rows(parameters, on_refusal, session_.refusal_aborts());
}

Outcome RowStatement::run_rows(const Batch& parameters, OnRefusal on_refusal, bool fenced) {
  std::vector<ParameterColumn> values = ParameterColumn::all(parameters, session_.zone());
  Outcome outcome{.counts = std::vector<std::int64_t>(parameters.rows())};
  outcome.keys.resize(options_.return_keys ? parameters.rows() : 0);
  std::size_t row = 0;
  const std::function<void()> work = [&] {
    outcome.counts[row] = execute(values, row);
    if (options_.return_keys) outcome.keys[row] = generated_key();
  };
  for (; row < outcome.counts.size(); ++row) {
    const auto refusal = fenced ? under_savepoint(session_, work) : refusal_of(work);
    if (refusal) outcome.refused.add(row, "", *refusal);
    if (refusal && on_refusal == OnRefusal::Stop) outcome.counts.resize(row + 1);
  }
  outcome.rows = take_rows();
  return outcome;
}

}
