#pragma once

#include <map>

#include <memory>
#include <optional>

#include "keyed/conditions.h"
#include "keyed/table.h"
#include "steps/common.h"

/// The SQL of the keyed steps, for one row and, where the dialect has a way, for a whole batch.
namespace samovar::database {

struct Select {
  std::vector<std::string> columns;
  std::vector<Condition> keys;
  std::string order_by{};    ///< SQL.
  bool must_be_one = false;  ///< A second match is an error.

  std::size_t row_limit() const { return must_be_one ? 2 : 1; }
};

struct Change {
  enum class Kind { Insert, Update, Delete };
  Kind kind;
  std::vector<Assignment> values{};
  std::vector<Condition> keys{};
  bool returns_key = false;
};

/// A statement with the fields that its marks stand for.
struct BoundStatement {
  std::unique_ptr<Statement> statement;
  Projection parameters;

  Outcome run(const Batch& rows) const { return statement->run(parameters.of(rows)); }
  Outcome run_each(const Batch& rows, OnRefusal on_refusal) const {
    return statement->run_each(parameters.of(rows), on_refusal);
  }
};

std::string select_sql(const Table& table, const Select& select, const Marker& mark);

BoundStatement prepare_for_rows(const Table& table, const RowMeta& fields, const Select& select);
BoundStatement prepare_for_rows(const Table& table, const RowMeta& fields, const Change& change);

/// One statement for a whole batch, where the dialect has a way.
class BatchStatement {
 public:
  /// The query's columns are followed by the number of the row that they were found for, from 1.
  BatchStatement(Table& table, Layout fields, Select select);
  /// An UPDATE or DELETE for a batch in which no two rows match the same row of the table.
  BatchStatement(Table& table, Layout fields, Change change);

  /// The form that suits these rows. Null if there is no way, or if the order of the rows could matter.
  const BoundStatement* for_rows(const Batch& rows);

 private:
  std::vector<Condition> keys_;
  std::function<std::optional<BoundStatement>(const std::vector<Condition>& keys)> prepare_;
  std::map<std::vector<Comparison>, std::optional<BoundStatement>> forms_;
};

}
