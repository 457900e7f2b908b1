#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "samovar/batch.h"

/// Errors, here and in all of this folder: what the server refuses is a Data error with the server's own message. A
/// lost connection, a time-out and a transaction that the server has given up are Io errors. A stop is Interrupted.
///
/// Parameters are the columns of a batch, one for each ? mark, bound in their Kettle type by Kettle's rules: a Number
/// is rounded to its field's precision, an empty String is null, and a Boolean may be Y or N. A lazy value that does
/// not convert throws, so a step with an error hop calls Column::resolve first.
namespace samovar::database {

struct StatementOptions {
  std::size_t row_limit = 0;  ///< Keeps at most so many result rows of each execution; 0 keeps all.
  bool return_keys = false;   ///< For an INSERT: fills Outcome::keys.
  /// Native PostgreSQL only: the statement runs once for the whole batch, and each mark is the array of a column's
  /// values, as in `unnest(?, ?)`. The arrays are int8[], float8[], numeric[], varchar[], bool[], bytea[] or inet[].
  /// Those of a Date or Timestamp have no type, and need a cast such as `?::date[]`: see ColumnFacts::sql_type.
  bool arrays = false;
};

/// What came of running a statement for some parameter rows.
struct Outcome {
  /// For each execution: the rows that it kept if it is a query, else the rows that it matched. 0 if it was refused.
  std::vector<std::int64_t> counts{};
  /// The result rows of all executions, in order. Without a layout unless the statement is a query that ran.
  Batch rows{};
  /// For each execution, the generated key.
  std::vector<std::optional<std::int64_t>> keys{};
  /// From `run_each`: the refused rows, in order.
  RowErrors refused{};
};

/// What `run_each` does after a refused row.
enum class OnRefusal { Stop, Continue };

/// A prepared statement. It must not outlive its Connection.
class Statement {
 public:
  virtual ~Statement() = default;

  /// Executes once for each row, in order and in as few round trips as the driver can. Each execution sees the effects
  /// of the earlier ones. A refusal throws, and then the caller must roll back: see Connection::attempt.
  virtual Outcome run(const Batch& parameters) = 0;
  /// As `run`, but a refused row changes nothing, is reported in Outcome::refused, and leaves the transaction usable.
  /// No row runs twice, so sequences and triggers see what they would in Kettle. Without a transaction each row is
  /// committed on its own. After a Stop, Outcome::counts ends with the refused row.
  virtual Outcome run_each(const Batch& parameters, OnRefusal on_refusal) = 0;
};

/// Adds rows to one table by the fastest way that has the effect of one INSERT for each row, in order.
class Inserter {
 public:
  virtual ~Inserter() = default;

  /// As Statement::run.
  virtual void insert(const Batch& rows) = 0;
  /// As Statement::run_each: returns the refused rows.
  virtual RowErrors insert_each(const Batch& rows, OnRefusal on_refusal) = 0;
};

/// The rows of one query, in constant memory. Its connection runs nothing else until it is destroyed.
class Cursor {
 public:
  virtual ~Cursor() = default;

  virtual const Layout& layout() const = 0;
  /// Empty at the end.
  virtual std::optional<Batch> next() = 0;
};

/// What the catalogue says about a column.
struct ColumnFacts {
  std::string name{};      ///< As the server spells it.
  std::string sql_type{};  ///< For a cast, without a size: "character varying", "timestamp with time zone".
};

/// What decides whether work on a table may be done in bulk. Where the driver cannot tell, all is false or empty.
struct TableFacts {
  /// A rollback to a savepoint undoes writes to it, which is not so for MyISAM.
  bool transactional = false;
  /// An ordinary table without rules, row security, triggers or a foreign key to itself: a write touches no other row,
  /// and its success depends on other rows of the table through unique and exclusion constraints only.
  bool plain = false;
  /// No column draws from a sequence or counter, so that writing again after a rollback stores the same values.
  bool repeatable = false;
  /// A constraint may be checked only at the commit.
  bool defers = false;
  std::vector<ColumnFacts> columns{};
};

}
