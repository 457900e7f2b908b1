#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "connection/definition.h"
#include "connection/statement.h"
#include "samovar/sdk/calendar.h"

namespace samovar::database {

/// A server's way of taking many rows at once.
class BulkLoader {
 public:
  virtual ~BulkLoader() = default;
  /// Returns false, having sent nothing, if INSERT might treat one of the values differently.
  virtual bool load(const Batch& rows) = 0;
  /// After a refusal, how many rows came before the one that the server named; 0 if it named none.
  virtual std::size_t rows_before_refusal() const { return 0; }
};

class FileWriters;

struct QueryOptions {
  std::size_t limit = 0;  ///< 0 is none.
  std::size_t batch_rows = 1;
  bool arrays = false;  ///< See StatementOptions.
};

/// One open session, as a driver implements it. Connection is its only user, and gives it parameters that have been
/// through ParameterRules. Errors are as statement.h says.
class Session {
 public:
  explicit Session(std::shared_ptr<const Definition> definition)
      : definition_(std::move(definition)), zone_(definition_->zone) {}
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  virtual ~Session() = default;

  const Definition& definition() const { return *definition_; }
  Family family() const { return definition_->dialect.family; }
  const TimeZone& zone() const { return zone_; }
  /// Held by whoever uses the session.
  std::recursive_mutex& mutex() { return mutex_; }

  /// Sets the time zone, limits and the like, on a new session and on one that was reset.
  virtual void configure() = 0;
  /// Forgets all that a user did to the session. False if the driver cannot.
  virtual bool reset() { return false; }

  /// The text may hold several statements. The count is that of the first.
  virtual std::int64_t execute(const std::string& sql) = 0;
  virtual std::unique_ptr<Statement> prepare(const std::string& sql, const RowMeta& parameters,
                                             StatementOptions options) = 0;
  virtual std::unique_ptr<Cursor> open(const std::string& sql, const Batch& parameters, QueryOptions options) = 0;
  virtual Layout describe(const std::string& sql, const RowMeta& parameters) = 0;
  /// See Connection::query_for_arrays.
  virtual std::optional<std::string> query_for_arrays(const std::string& /*sql*/, const Batch& /*sample*/,
                                                      std::size_t /*limit*/) {
    return {};
  }
  /// The arguments are quoted, here and below.
  virtual TableFacts table_facts(const std::string& /*table*/) { return {}; }
  /// Null if there is no such way for this table and these fields.
  virtual std::unique_ptr<BulkLoader> bulk_loader(const std::string& /*table*/,
                                                  const std::vector<std::string>& /*columns*/,
                                                  const RowMeta& /*fields*/, const TableFacts& /*facts*/) {
    return {};
  }

  /// PostgreSQL's COPY FROM STDIN.
  virtual void copy_in(const std::string& sql, std::string_view bytes);

  bool autocommit() const { return autocommit_; }
  /// There is no uncommitted work when it is turned on.
  void set_autocommit(bool on) {
    autocommit_ = on;
    apply_autocommit();
  }
  virtual void commit() = 0;
  virtual void rollback() = 0;
  /// SQLite only: see FileWriters. If the commit fails, the transaction goes on or its owner is told.
  virtual void commit_early() noexcept {}
  virtual bool was_committed_early() const { return false; }
  virtual void set_writers(const std::shared_ptr<FileWriters>& /*writers*/) {}

  /// Savepoints nest, and each of the two later calls ends the innermost.
  virtual void set_savepoint();
  void release_savepoint();
  void undo_savepoint();
  /// Whether a refused statement spoils the transaction, unless it ran under a savepoint.
  bool refusal_aborts() const { return !autocommit_ && family() == Family::PostgreSql; }

  /// Both come from another thread, during a call. The second is for a server that does not answer the first.
  virtual void cancel() noexcept = 0;
  virtual void sever() noexcept {}

 protected:
  virtual void apply_autocommit() {}
  /// Runs a command without a result, at the latest with the next statement.
  virtual void owe(const std::string& command) { execute(command); }

 private:
  std::shared_ptr<const Definition> definition_;
  TimeZone zone_;
  std::recursive_mutex mutex_;
  bool autocommit_ = true;
  int savepoints_ = 0;
};

/// A failure to connect is an Error or one of SOCI's exceptions.
std::unique_ptr<Session> connect_postgresql(std::shared_ptr<const Definition> definition);
std::unique_ptr<Session> connect_mysql(std::shared_ptr<const Definition> definition);
std::unique_ptr<Session> connect_sqlite(std::shared_ptr<const Definition> definition);
std::unique_ptr<Session> connect_odbc(std::shared_ptr<const Definition> definition);

/// Runs `work`. Returns the message of a Data error; any other goes on.
std::optional<std::string> refusal_of(const std::function<void()>& work);
/// The same under a savepoint, which is undone after a refusal or a stop.
std::optional<std::string> under_savepoint(Session& session, const std::function<void()>& work);

}
