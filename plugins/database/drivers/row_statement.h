#pragma once

#include "connection/parameters.h"
#include "connection/session.h"

namespace samovar::database {

/// A statement whose driver executes a row at a time.
class RowStatement : public Statement {
 public:
  Outcome run(const Batch& parameters) override;
  Outcome run_each(const Batch& parameters, OnRefusal on_refusal) override;

 protected:
  RowStatement(Session& session, StatementOptions options) : session_(session), options_(options) {}

  /// Returns the count for Outcome::counts, and keeps the result rows.
  virtual std::int64_t execute(std::vector<ParameterColumn>& values, std::size_t row) = 0;
  /// Of the last execution.
  virtual std::optional<std::int64_t> generated_key() = 0;
  virtual Batch take_rows() = 0;
  /// Whether an execution has reached its limit of result rows.
  bool is_enough(std::int64_t rows) const { return options_.row_limit > 0 && rows >= std::int64_t(options_.row_limit); }

 private:
  Outcome run_rows(const Batch& parameters, OnRefusal on_refusal, bool fenced);

  Session& session_;
  StatementOptions options_;
};

}
