#pragma once

#include <functional>
#include <memory>
#include <string>

#include "connection/dialect.h"
#include "connection/statement.h"
#include "samovar/sdk/context.h"

namespace samovar::database {

class Canceller;
class FileWriters;
class Session;
struct Definition;
struct QueryOptions;

/// Asking the catalogue and working in bulk do not pay for fewer rows than this.
inline constexpr std::size_t few_rows = 8;

/// Declares the `connection` option that every step and entry has.
void declare_connection(Options& options, std::string& name, Options::Key key = "CONNECTIONNAME");

/// A step's or job entry's use of a named connection, for its own thread. It starts in autocommit mode. A stop cancels
/// the running statement. Destroying it rolls back what is not committed, and closes the session or keeps it for reuse.
///
/// Under `unique_connections` all steps of a transformation share one session and one transaction, which ends with the
/// run: `begin`, `commit` and `rollback` then do nothing, and each call below has the session to itself.
///
/// A step makes one in its constructor and calls `open` or `open_later` from Step::open. Its `bind` may ask the server
/// if `is_in_use()`, and otherwise returns nothing where only the server can tell.
class Connection {
 public:
  /// Looks the definition up, without connecting. Throws if there is none, or if its type is not supported.
  Connection(Context& context, const std::string& name);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  const Dialect& dialect() const;
  const Definition& definition() const { return *definition_; }
  /// Chooses another database of the same server, before `open`.
  void use_database(const std::string& database);
  /// Connects, unless it has.
  void open();
  /// Connects with a session of its own, even under `unique_connections`.
  void open_apart();
  /// Leaves connecting to the first call. Most of Kettle's steps do, so a refused login is exit code 1 and not 3.
  void open_later() { opens_later_ = true; }
  bool is_in_use() const { return opens_later_ || is_open(); }
  bool is_open() const { return session_ != nullptr; }
  bool is_shared() const { return shared_; }

  /// Leaves autocommit mode for good: from now on, work is held until each `commit`.
  void begin();
  bool in_transaction() const;
  /// On SQLite, lets other steps of the run commit this one's work when they wait for the file.
  void allow_early_commits();
  /// Whether one has done so since the last `commit`.
  bool was_committed_early() const;
  void commit();
  void rollback();
  /// False, not an error, if the session is gone.
  bool try_rollback();

  /// Runs one statement without parameters, as it is. Returns the rows that it changed or returned.
  std::int64_t execute(const std::string& sql);
  /// All rows of a small query, or the first `limit`. `parameters` has one row, or no layout if there is no mark.
  Batch query(const std::string& sql, const Batch& parameters = {}, std::size_t limit = 0);
  /// The same for a query of any size. Where streaming would hold others up, the rows are spooled first.
  std::unique_ptr<Cursor> stream(const std::string& sql, const Batch& parameters = {}, std::size_t limit = 0);
  /// A query with the effect of running `sql` for each row of a batch, in order, keeping `limit` results of each if
  /// that is not 0. It takes arrays (see StatementOptions), and adds a column with the number of the result's row,
  /// from 1. Empty unless `sql` only reads, and the server expects to do no worse that way than for the first row of
  /// `sample`.
  std::optional<std::string> query_for_arrays(const std::string& sql, const Batch& sample, std::size_t limit);
  /// `stream` for such a query.
  std::unique_ptr<Cursor> stream_for_arrays(const std::string& sql, const Batch& parameters);
  /// The fields of a query, which is not run. A refusal leaves the transaction usable.
  Layout describe(const std::string& sql, const RowMeta& parameters = {});
  /// Whether the server takes that query, which leaves the transaction usable.
  bool accepts(const std::string& sql);
  /// `table` is quoted, here and below.
  TableFacts table_facts(const std::string& table);

  /// Nothing is sent before the first run. Throws unless there is one field for each mark.
  std::unique_ptr<Statement> prepare(const std::string& sql, const RowMeta& parameters, StatementOptions options = {});
  /// `columns` are not yet quoted. There is one for each of the fields, which are those of the batches to come.
  std::unique_ptr<Inserter> inserter(const std::string& table, const std::vector<std::string>& columns,
                                     const RowMeta& fields);
  /// Native PostgreSQL only: runs a COPY FROM STDIN with those bytes.
  void copy_in(const std::string& sql, std::string_view bytes);
  /// The INSERT statement with a mark for each column.
  std::string insert_sql(const std::string& table, const std::vector<std::string>& columns) const;
  /// `count` new values of a quoted sequence, in order, as an Integer column.
  Column next_values(const std::string& sequence, std::size_t count);

  /// Runs `work` and returns the message of a Data error, after which the transaction is still usable. What it did
  /// before may stay. It must not put or take rows.
  std::optional<std::string> probe(const std::function<void()>& work);
  /// Runs `work` under a savepoint, or in autocommit mode as one transaction. If it throws a Data error, all that it
  /// did is undone and the message is returned. It has a shared session to itself, so it must not put or take rows.
  std::optional<std::string> attempt(const std::function<void()>& work);

 private:
  class GuardedStatement;
  class GuardedCursor;
  class TableInserter;

  std::unique_ptr<Cursor> open_cursor(const std::string& sql, const Batch& parameters, QueryOptions options);
  /// Every use of the session goes through here. A stop before or during `work` throws Interrupted.
  void call(const std::function<void()>& work, const std::string& doing = {});

  Context& context_;
  std::shared_ptr<const Definition> definition_;
  std::shared_ptr<Session> session_;
  bool opens_later_ = false;
  bool shared_ = false;
  std::shared_ptr<FileWriters> writers_;
  std::unique_ptr<Canceller> canceller_;
};

}
