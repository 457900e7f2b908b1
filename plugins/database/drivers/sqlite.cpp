#include <soci/sqlite3/soci-sqlite3.h>

#include <array>
#include <atomic>
#include <charconv>
#include <cmath>
#include <deque>
#include <thread>

#include "connection/file_writers.h"
#include "connection/parameters.h"
#include "connection/results.h"
#include "drivers/row_statement.h"
#include "drivers/soci.h"
#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar::database {
namespace {

using namespace sqlite_api;
using Clock = std::chrono::steady_clock;
using Kind = ResultColumn::Kind;
using Prepared = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

class SqliteSession final : public Session {
 public:
  explicit SqliteSession(std::shared_ptr<const Definition> definition)
      : Session(std::move(definition)),
        session_(*soci::factory_sqlite3(), "db=\"" + this->definition().database + "\""),
        handle_(static_cast<soci::sqlite3_session_backend*>(session_.get_backend())->conn_) {}

  void configure() override {
    sqlite3_busy_handler(
        handle_, [](void* self, int tries) { return static_cast<SqliteSession*>(self)->waits(tries) ? 1 : 0; }, this);
    if (definition().statement_seconds > 0) {
      sqlite3_progress_handler(
          handle_, 10'000, [](void* self) { return static_cast<SqliteSession*>(self)->is_late() ? 1 : 0; }, this);
    }
    for (const char* pragma : {"foreign_keys", "journal_mode", "synchronous", "cache_size", "temp_store"}) {
      const std::string value = definition().option(pragma);
      if (!value.empty()) execute(fmt::format("PRAGMA {} = {}", pragma, definition().dialect.literal(value)));
    }
  }

  std::int64_t execute(const std::string& sql) override {
    std::optional<std::int64_t> first;
    for (const char* rest = sql.c_str(); *rest != '\0';) {
      const Prepared statement = parse(rest, &rest);
      if (!statement) continue;
      std::int64_t rows = 0;
      for (start(statement.get()); step(statement.get());) ++rows;
      if (!first) first = sqlite3_column_count(statement.get()) > 0 ? rows : sqlite3_changes64(handle_);
    }
    return first.value_or(0);
  }

  std::unique_ptr<Statement> prepare(const std::string& sql, const RowMeta& parameters,
                                     StatementOptions options) override;
  std::unique_ptr<Cursor> open(const std::string& sql, const Batch& parameters, QueryOptions options) override;
  Layout describe(const std::string& sql, const RowMeta& parameters) override;

  void set_savepoint() override {
    begin_if_owed();
    Session::set_savepoint();
  }
  void commit() override {
    check_early_commit();
    if (is_in_transaction()) command("COMMIT");
    committed_early_ = false;
  }

  void commit_early() noexcept override {
    if (autocommit() || !is_in_transaction()) return;
    const bool done = sqlite3_exec(handle_, "COMMIT", nullptr, nullptr, nullptr) == SQLITE_OK;
    committed_early_ = committed_early_ || done;
    lost_transaction_ = !done && !is_in_transaction();
  }

  bool was_committed_early() const override { return committed_early_; }
  void set_writers(const std::shared_ptr<FileWriters>& writers) override { writers_ = writers; }
  void rollback() override {
    if (is_in_transaction()) command("ROLLBACK");
  }
  void cancel() noexcept override {
    cancelled_ = true;
    sqlite3_interrupt(handle_);
  }

  sqlite3* handle() const { return handle_; }

  Prepared parse(const char* sql, const char** rest = nullptr) {
    sqlite3_stmt* statement = nullptr;
    check(sqlite3_prepare_v2(handle_, sql, -1, &statement, rest));
    return {statement, sqlite3_finalize};
  }

  /// A transaction starts with its first write, so that a step that has only read holds no lock.
  void start(sqlite3_stmt* statement) {
    if (sqlite3_stmt_readonly(statement) == 0) begin_if_owed();
    if (definition().statement_seconds > 0)
      deadline_ = Clock::now() + std::chrono::seconds(definition().statement_seconds);
  }

  /// False at the end.
  bool step(sqlite3_stmt* statement) {
    const bool was_in_transaction = is_in_transaction();
    const int status = sqlite3_step(statement);
    if (status == SQLITE_ROW) return true;
    sqlite3_reset(statement);
    if (status == SQLITE_DONE) return false;
    if (was_in_transaction && !is_in_transaction()) {
      fail(ErrorKind::Io, "SQLite rolled the transaction back: {}", sqlite3_errmsg(handle_));
    }
    check(status);
    return false;
  }

  void bind(sqlite3_stmt* statement, std::vector<ParameterColumn>& columns, std::size_t row) {
    for (std::size_t index = 0; index < columns.size(); ++index) {
      check(bind_value(statement, static_cast<int>(index) + 1, columns[index], row));
    }
  }

 private:
  bool is_in_transaction() const { return sqlite3_get_autocommit(handle_) == 0; }
  void command(const char* sql) { check(sqlite3_exec(handle_, sql, nullptr, nullptr, nullptr)); }
  void check_early_commit() const {
    if (lost_transaction_) fail(ErrorKind::Io, "SQLite rolled the transaction back when it was to be committed");
  }

  void begin_if_owed() {
    check_early_commit();
    if (!autocommit() && !is_in_transaction()) command("BEGIN IMMEDIATE");
  }
  bool is_late() const { return Clock::now() > deadline_; }

  bool waits(int tries) {
    constexpr std::int64_t usual_millis = 60'000;
    constexpr int pause_millis = 5;
    const std::int64_t limit = parse_integer(definition().option("busy_timeout")).value_or(usual_millis);
    if (writers_) writers_->make_way(*this);
    std::this_thread::sleep_for(std::chrono::milliseconds(pause_millis));
    return !cancelled_ && std::int64_t{tries} * pause_millis < limit;
  }

  void check(int status) const {
    status &= 0xFF;
    if (status == SQLITE_OK) return;
    const bool refused = status == SQLITE_ERROR || status == SQLITE_CONSTRAINT || status == SQLITE_MISMATCH ||
                         status == SQLITE_TOOBIG || status == SQLITE_RANGE;
    fail(refused ? ErrorKind::Data : ErrorKind::Io, "{}{}", sqlite3_errmsg(handle_),
         status == SQLITE_BUSY ? "; steps that write one SQLite file together need commit sizes, or unique_connections"
                               : "");
  }

  /// As SQLite's JDBC driver does: a time is its milliseconds, and a BigNumber its text.
  int bind_value(sqlite3_stmt* statement, int mark, ParameterColumn& column, std::size_t row) {
    if (column.is_null(row)) return sqlite3_bind_null(statement, mark);
    if (is_temporal(column.type())) return sqlite3_bind_int64(statement, mark, millis_of(column.instant(row)));
    switch (column.type()) {
      case Type::Integer: return sqlite3_bind_int64(statement, mark, column.cell<std::int64_t>(row));
      case Type::Number: return sqlite3_bind_double(statement, mark, column.cell<double>(row));
      case Type::Boolean: return sqlite3_bind_int(statement, mark, column.cell<bool>(row) ? 1 : 0);
      case Type::Binary:
        return sqlite3_bind_blob64(statement, mark, column.cell<Text>(row).data(), column.cell<Text>(row).size(),
                                   nullptr);
      case Type::String:
        return sqlite3_bind_text64(statement, mark, column.cell<Text>(row).data(), column.cell<Text>(row).size(),
                                   nullptr, SQLITE_UTF8);
      default: break;
    }
    std::string text;
    column.append_text(text, row);
    return sqlite3_bind_text64(statement, mark, text.data(), text.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
  }

  soci::session session_;
  sqlite3* handle_;
  std::shared_ptr<FileWriters> writers_;
  std::atomic<bool> committed_early_ = false;
  bool lost_transaction_ = false;
  std::atomic<bool> cancelled_ = false;
  Clock::time_point deadline_ = Clock::time_point::max();
};

std::string declared_type(sqlite3_stmt* statement, int index) {
  const char* declared = sqlite3_column_decltype(statement, index);
  return lower_ascii(declared != nullptr ? declared : "");
}

bool is_decimal(std::string_view type) { return type.starts_with("dec") || type.starts_with("numeric"); }

/// Other for a column whose values must tell.
ResultColumn declared_column(sqlite3_stmt* statement, int index) {
  const std::string type = declared_type(statement, index);
  const auto has = [&](std::string_view part) { return type.find(part) != std::string::npos; };
  const auto number_after = [&](char sign, int fallback) {
    const std::size_t at = type.find_first_of("0123456789", type.find(sign));
    if (at != std::string::npos) std::from_chars(&type[at], type.data() + type.size(), fallback);
    return fallback;
  };
  const std::string name = sqlite3_column_name(statement, index);
  if (has("bool")) return {name, Kind::Boolean};
  if (has("int")) return {name, has("big") || has("8") ? Kind::BigInt : Kind::Int};
  if (has("timestamp")) return {name, Kind::Timestamp};
  if (has("date")) return {name, Kind::Date};
  if (has("char") || has("text") || has("clob")) return {name, Kind::Text, -1};
  if (has("blob") || has("binary")) return {name, Kind::Binary};
  if (has("real") || has("floa") || has("doub")) return {name, Kind::Float};
  if (is_decimal(type) && has(",")) return {name, Kind::Decimal, number_after('(', 0), number_after(',', 0)};
  return {name, Kind::Other};
}

void add_value(ResultBuilder& rows, std::size_t column, sqlite3_value* value) {
  const int held = sqlite3_value_type(value);
  const Type type = rows.type(column);
  if (held == SQLITE_NULL) return rows.add_null(column);
  if (held == SQLITE_INTEGER && type == Type::Integer)
    return rows.add<std::int64_t>(column, sqlite3_value_int64(value));
  if (held == SQLITE_FLOAT && type == Type::Number) return rows.add(column, sqlite3_value_double(value));
  if (held == SQLITE_INTEGER && is_temporal(type))
    return rows.add_instant(column, timestamp_of(sqlite3_value_int64(value)));
  if (held == SQLITE_FLOAT && is_temporal(type)) {
    constexpr double julian_epoch = 2'440'587.5;
    return rows.add_wall(column, timestamp_of(std::llround((sqlite3_value_double(value) - julian_epoch) * 864e5)));
  }
  const void* bytes = held == SQLITE_BLOB ? sqlite3_value_blob(value) : sqlite3_value_text(value);
  rows.add_text(column, {static_cast<const char*>(bytes), static_cast<std::size_t>(sqlite3_value_bytes(value))});
}

/// SQLite types values, not columns. So where a column declares no type, rows are held until enough have been seen.
class TypeSample {
 public:
  explicit TypeSample(sqlite3_stmt* statement) : statement_(statement) {
    for (int index = 0; index < sqlite3_column_count(statement); ++index) {
      columns_.push_back(declared_column(statement, index));
      if (columns_.back().kind == Kind::Other) open_.push_back(index);
    }
  }

  bool wants_more() const { return !open_.empty() && values_.size() < most_rows * columns_.size(); }
  bool is_empty() const { return values_.empty(); }

  /// Holds the statement's current row.
  void hold() {
    for (int index = 0; index < static_cast<int>(columns_.size()); ++index) {
      values_.emplace_back(sqlite3_value_dup(sqlite3_column_value(statement_, index)), sqlite3_value_free);
      if (!values_.back()) throw std::bad_alloc();
    }
  }

  std::vector<ResultColumn> columns() const {
    std::vector<ResultColumn> columns = columns_;
    for (const std::size_t index : open_) {
      int widest = 0;
      for (std::size_t at = index; at < values_.size(); at += columns.size()) {
        widest = std::max(widest, sqlite3_value_type(values_[at].get()) % SQLITE_NULL);
      }
      const Kind unseen = is_decimal(declared_type(statement_, static_cast<int>(index))) ? Kind::Float : Kind::Other;
      columns[index].kind = std::array{unseen, Kind::Int, Kind::Float, Kind::Other, Kind::Binary}[widest];
    }
    return columns;
  }

  /// Adds the values of the oldest held row, or else of the statement's current one.
  void add_row(ResultBuilder& rows) {
    const bool held = !is_empty();
    for (int index = 0; index < static_cast<int>(columns_.size()); ++index) {
      add_value(rows, index, held ? values_.front().get() : sqlite3_column_value(statement_, index));
      if (held) values_.pop_front();
    }
  }

 private:
  static constexpr std::size_t most_rows = 1000;
  sqlite3_stmt* statement_;
  std::vector<ResultColumn> columns_;
  std::vector<std::size_t> open_;
  std::deque<std::unique_ptr<sqlite3_value, void (*)(sqlite3_value*)>> values_;
};

class SqliteCursor : public RowCursor {
 public:
  SqliteCursor(SqliteSession& session, const std::string& sql, const Batch& parameters, QueryOptions options)
      : RowCursor(options),
        session_(session),
        values_(ParameterColumn::all(parameters, session.zone())),
        statement_(session.parse(sql.c_str())),
        sample_(statement_.get()) {
    session.bind(statement_.get(), values_, 0);
    session.start(statement_.get());
    while (sample_.wants_more() && step()) sample_.hold();
    start(session, sample_.columns());
  }

 private:
  bool step() { return running_ = running_ && session_.step(statement_.get()); }

  bool fetch(ResultBuilder& rows) override {
    if (sample_.is_empty() && !step()) return false;
    sample_.add_row(rows);
    return true;
  }
  void skip_rest() override { sqlite3_reset(statement_.get()); }

  SqliteSession& session_;
  std::vector<ParameterColumn> values_;
  Prepared statement_;
  TypeSample sample_;
  bool running_ = true;
};

class SqliteStatement : public RowStatement {
 public:
  SqliteStatement(SqliteSession& session, std::string sql, StatementOptions options)
      : RowStatement(session, options), session_(session), sql_(std::move(sql)) {}

 private:
  std::int64_t execute(std::vector<ParameterColumn>& values, std::size_t row) override {
    if (!statement_) {
      statement_ = session_.parse(sql_.c_str());
      sample_.emplace(statement_.get());
    }
    session_.bind(statement_.get(), values, row);
    session_.start(statement_.get());
    std::int64_t count = 0;
    for (; !is_enough(count) && session_.step(statement_.get()); ++count) {
      if (rows_) {
        sample_->add_row(*rows_);
        rows_->end_row();
      } else {
        sample_->hold();
      }
    }
    sqlite3_reset(statement_.get());
    return sqlite3_column_count(statement_.get()) > 0 ? count : sqlite3_changes64(session_.handle());
  }

  std::optional<std::int64_t> generated_key() override { return sqlite3_last_insert_rowid(session_.handle()); }

  Batch take_rows() override {
    if (rows_) return rows_->finish();
    if (!statement_ || sqlite3_column_count(statement_.get()) == 0) return {};
    ResultBuilder rows(session_, sample_->columns());
    // Until a row has been seen, the next call may choose other types.
    if (!sample_->is_empty()) rows_.emplace(session_, sample_->columns());
    for (; !sample_->is_empty(); rows.end_row()) sample_->add_row(rows);
    return rows.finish();
  }

  SqliteSession& session_;
  std::string sql_;
  Prepared statement_{nullptr, sqlite3_finalize};
  std::optional<TypeSample> sample_;
  std::optional<ResultBuilder> rows_;
};

std::unique_ptr<Statement> SqliteSession::prepare(const std::string& sql, const RowMeta& /*parameters*/,
                                                  StatementOptions options) {
  return std::make_unique<SqliteStatement>(*this, sql, options);
}

std::unique_ptr<Cursor> SqliteSession::open(const std::string& sql, const Batch& parameters, QueryOptions options) {
  return std::make_unique<SqliteCursor>(*this, sql, parameters, options);
}

Layout SqliteSession::describe(const std::string& sql, const RowMeta& /*parameters*/) {
  const Prepared statement = parse(sql.c_str());
  TypeSample sample(statement.get());
  const bool harmless = sqlite3_stmt_readonly(statement.get()) != 0;
  for (start(statement.get()); harmless && sample.wants_more() && step(statement.get());) sample.hold();
  return result_layout(sample.columns(), definition());
}

}

std::unique_ptr<Session> connect_sqlite(std::shared_ptr<const Definition> definition) {
  if (definition->database.find('"') != std::string::npos) {
    fail(ErrorKind::Unsupported, "the path of an SQLite database cannot hold a double quote");
  }
  return std::make_unique<SqliteSession>(std::move(definition));
}

}
