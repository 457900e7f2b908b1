#include "connection/connection.h"

#include "connection/canceller.h"
#include "connection/file_writers.h"
#include "connection/parameters.h"
#include "connection/sessions.h"
#include "connection/spool.h"
#include "connection/sql_text.h"
#include "samovar/execution.h"
#include "samovar/sdk/activity.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/gather.h"
#include "samovar/sdk/secrets.h"
#include "samovar/sdk/strings.h"

namespace samovar::database {
namespace {

void check_marks(const std::string& sql, Family family, std::size_t values) {
  const std::size_t marks = split_at_marks(sql, family).size() - 1;
  if (marks != values) fail(ErrorKind::Invalid, "the statement has {} ? marks, but there are {} values", marks, values);
}

/// An ODBC driver translates escapes itself.
std::string as_sent(const std::string& sql, const Dialect& dialect) {
  return dialect.driver == Driver::Odbc ? sql : without_escapes(sql, dialect.family);
}

std::vector<std::string> quoted(const Dialect& dialect, std::vector<std::string> names) {
  for (std::string& name : names) name = dialect.quote(name);
  return names;
}

/// For an Activity. A statement that may hold a password is told by its first word alone.
std::string running(const Connection& connection, const std::string& sql) {
  return fmt::format("running on {}: {}", connection.definition().name,
                     is_secret_name(sql) ? first_word(sql, connection.dialect().family) + " ..." : sql);
}

/// Destroys a driver's object, which may talk to the server then, while nobody else uses the session.
template <class Part>
void drop(Session& session, std::unique_ptr<Part>& part) {
  const std::lock_guard lock(session.mutex());
  part.reset();
}

}

class Connection::GuardedStatement : public Statement {
 public:
  GuardedStatement(Connection& connection, const std::string& sql, const RowMeta& fields, StatementOptions options)
      : connection_(connection),
        rules_(fields, connection.dialect(), connection.context_.conventions()),
        doing_(running(connection, sql)) {
    check_marks(sql, connection.dialect().family, fields.size());
    connection.call([&] {
      statement_ = connection.session_->prepare(as_sent(sql, connection.dialect()), rules_.fields(), options);
    });
  }
  ~GuardedStatement() override { drop(*connection_.session_, statement_); }

  Outcome run(const Batch& parameters) override {
    const Batch values = rules_.apply(parameters);
    Outcome outcome;
    connection_.call([&] { outcome = statement_->run(values); }, doing_);
    return outcome;
  }

  Outcome run_each(const Batch& parameters, OnRefusal on_refusal) override {
    const Batch values = rules_.apply(parameters);
    Outcome outcome;
    connection_.call([&] { outcome = statement_->run_each(values, on_refusal); }, doing_);
    return outcome;
  }

  const ParameterRules& rules() const { return rules_; }
  const std::string& doing() const { return doing_; }

 private:
  Connection& connection_;
  ParameterRules rules_;
  std::string doing_;
  std::unique_ptr<Statement> statement_;
};

class Connection::GuardedCursor : public Cursor {
 public:
  GuardedCursor(Connection& connection, std::unique_ptr<Cursor> source, std::string doing)
      : connection_(connection), source_(std::move(source)), doing_(std::move(doing)) {}
  ~GuardedCursor() override { drop(*connection_.session_, source_); }

  const Layout& layout() const override { return source_->layout(); }
  std::optional<Batch> next() override {
    std::optional<Batch> batch;
    connection_.call([&] { batch = source_->next(); }, doing_);
    return batch;
  }

 private:
  Connection& connection_;
  std::unique_ptr<Cursor> source_;
  std::string doing_;
};

class Connection::TableInserter : public Inserter {
 public:
  TableInserter(Connection& connection, const std::string& table, const std::vector<std::string>& columns,
                const RowMeta& fields)
      : connection_(connection),
        statement_(connection, connection.insert_sql(table, columns), fields, {}),
        table_(table),
        columns_(quoted(connection.dialect(), columns)) {}

  void insert(const Batch& rows) override {
    if (!has_loader(rows) || !load(rows)) statement_.run(rows);
  }

  RowErrors insert_each(const Batch& rows, OnRefusal on_refusal) override {
    std::size_t loaded = 0;
    if (has_loader(rows) && facts_.transactional && facts_.plain && facts_.repeatable) loaded = load_leading(rows);
    RowErrors refused;
    if (loaded == rows.rows()) return refused;
    const Outcome outcome = statement_.run_each(rows.slice(loaded, rows.rows() - loaded), on_refusal);
    for (const RowError& error : outcome.refused.list()) refused.add(loaded + error.row, "", error.message);
    return refused;
  }

 private:
  bool has_loader(const Batch& rows) {
    if (rows.rows() < few_rows) return false;
    if (!std::exchange(asked_, true)) {
      facts_ = connection_.table_facts(table_);
      connection_.probe(
          [&] { loader_ = connection_.session_->bulk_loader(table_, columns_, statement_.rules().fields(), facts_); });
    }
    return loader_ != nullptr;
  }

  /// Loads all rows, or else those before the one that the server refuses, or none. Returns how many.
  std::size_t load_leading(const Batch& rows) {
    bool loaded = false;
    if (!connection_.attempt([&] { loaded = load(rows); })) return loaded ? rows.rows() : 0;
    const std::size_t sound = loader_->rows_before_refusal();
    constexpr std::size_t worth_a_second_load = 32;
    return sound >= worth_a_second_load && sound < rows.rows() ? load_leading(rows.slice(0, sound)) : 0;
  }

  bool load(const Batch& rows) {
    const Batch values = statement_.rules().apply(rows);
    bool loaded = false;
    connection_.call([&] { loaded = loader_->load(values); }, statement_.doing());
    return loaded;
  }

  Connection& connection_;
  GuardedStatement statement_;
  std::string table_;
  std::vector<std::string> columns_;
  bool asked_ = false;
  TableFacts facts_;
  std::unique_ptr<BulkLoader> loader_;
};

void declare_connection(Options& options, std::string& name, Options::Key key) {
  options.add("connection", name, "The name of the database connection.", key);
}

Connection::Connection(Context& context, const std::string& name)
    : context_(context), definition_(std::make_shared<Definition>(find_definition(context, name))) {}

Connection::~Connection() {
  if (writers_) writers_->remove(*session_);
}

const Dialect& Connection::dialect() const { return definition_->dialect; }

void Connection::use_database(const std::string& database) {
  auto changed = std::make_shared<Definition>(*definition_);
  changed->database = database;
  definition_ = std::move(changed);
}

void Connection::open() {
  if (is_open()) return;
  session_ = shared_session(context_, definition_);
  shared_ = is_open();
  open_apart();
}

void Connection::open_apart() {
  const Activity activity(&context_, "connecting to " + definition_->name);
  if (!is_open()) session_ = lease_session(context_, definition_);
  if (!shared_ && dialect().driver == Driver::Sqlite) {
    writers_ = context_.execution().root().shared<FileWriters>("database writers " + definition_->database);
    session_->set_writers(writers_);
  }
  if (!canceller_) canceller_ = std::make_unique<Canceller>(context_, *session_);
}

void Connection::call(const std::function<void()>& work, const std::string& doing) {
  open();
  const Activity activity(doing.empty() ? nullptr : &context_, doing);
  const std::lock_guard lock(session_->mutex());
  const Canceller::Busy busy(*canceller_);
  context_.check_stop();
  try {
    work();
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Io) context_.check_stop();
    throw;
  }
}

std::optional<std::string> Connection::probe(const std::function<void()>& work) {
  std::optional<std::string> refusal;
  call([&] { refusal = session_->refusal_aborts() ? under_savepoint(*session_, work) : refusal_of(work); });
  return refusal;
}

void Connection::begin() {
  call([this] {
    if (session_->autocommit()) session_->set_autocommit(false);
  });
}

bool Connection::in_transaction() const { return is_open() && !session_->autocommit(); }

void Connection::allow_early_commits() {
  if (writers_) writers_->add(*session_);
}

bool Connection::was_committed_early() const { return is_open() && session_->was_committed_early(); }

void Connection::commit() {
  if (shared_ || !in_transaction()) return;
  const std::lock_guard lock(session_->mutex());
  const Canceller::Busy busy(*canceller_);
  const Activity activity(&context_, "committing on " + definition_->name);
  // Not a Data error: the rows that a commit fails for have long passed.
  if (const auto refusal = refusal_of([this] { session_->commit(); })) {
    fail(ErrorKind::Io, "cannot commit: {}", *refusal);
  }
}

void Connection::rollback() {
  if (shared_ || !is_open()) return;
  const std::lock_guard lock(session_->mutex());
  session_->rollback();
}

bool Connection::try_rollback() {
  try {
    rollback();
    return true;
  } catch (const Error&) {
    return false;
  }
}

std::int64_t Connection::execute(const std::string& sql) {
  const std::string word = first_word(sql, dialect().family);
  if ((word == "drop" || word == "create" || word == "alter") &&
      lower_ascii(sql).find("database") != std::string::npos) {
    close_idle_sessions(context_.execution());
  }
  std::int64_t count = 0;
  call([&] { count = session_->execute(as_sent(sql, dialect())); }, running(*this, sql));
  return count;
}

Batch Connection::query(const std::string& sql, const Batch& parameters, std::size_t limit) {
  const auto cursor = stream(sql, parameters, limit);
  std::vector<Batch> batches;
  while (auto batch = cursor->next()) batches.push_back(std::move(*batch));
  return batches.empty() ? BatchBuilder(cursor->layout()).finish() : concat(batches);
}

std::unique_ptr<Cursor> Connection::stream(const std::string& sql, const Batch& parameters, std::size_t limit) {
  return open_cursor(sql, parameters, {.limit = limit});
}

std::optional<std::string> Connection::query_for_arrays(const std::string& sql, const Batch& sample,
                                                        std::size_t limit) {
  const ParameterRules rules(sample.fields(), dialect(), context_.conventions());
  check_marks(sql, dialect().family, rules.fields().size());
  std::optional<std::string> query;
  probe([&] { query = session_->query_for_arrays(as_sent(sql, dialect()), rules.apply(sample.slice(0, 1)), limit); });
  return query;
}

std::unique_ptr<Cursor> Connection::stream_for_arrays(const std::string& sql, const Batch& parameters) {
  return open_cursor(sql, parameters, {.arrays = true});
}

std::unique_ptr<Cursor> Connection::open_cursor(const std::string& sql, const Batch& parameters, QueryOptions options) {
  const ParameterRules rules(parameters.layout() ? parameters.fields() : RowMeta(), dialect(), context_.conventions());
  check_marks(sql, dialect().family, rules.fields().size());
  const auto* step = dynamic_cast<const StepContext*>(&context_);
  options.batch_rows = step != nullptr ? step->batch_rows() : 1000;
  const std::string doing = running(*this, sql);
  std::unique_ptr<Cursor> cursor;
  call(
      [&] {
        // A reader of SQLite holds up every writer of the file.
        const std::chrono::milliseconds patience{dialect().family == Family::Sqlite ? 200 : 2000};
        cursor = std::make_unique<GuardedCursor>(
            *this, session_->open(as_sent(sql, dialect()), rules.apply(parameters), options), doing);
        cursor = spooling(std::move(cursor), context_.execution().memory(), shared_ ? 0 * patience : patience,
                          [this] { session_->cancel(); });
      },
      doing);
  return cursor;
}

Layout Connection::describe(const std::string& sql, const RowMeta& parameters) {
  check_marks(sql, dialect().family, parameters.size());
  const ParameterRules rules(parameters, dialect(), context_.conventions());
  Layout layout;
  const auto refusal = probe([&] { layout = session_->describe(as_sent(sql, dialect()), rules.fields()); });
  if (refusal) throw Error(ErrorKind::Data, *refusal);
  return layout;
}

bool Connection::accepts(const std::string& sql) {
  return !probe([&] { session_->execute(sql); });
}

TableFacts Connection::table_facts(const std::string& table) {
  TableFacts facts;
  probe([&] { facts = session_->table_facts(table); });
  return facts;
}

std::unique_ptr<Statement> Connection::prepare(const std::string& sql, const RowMeta& parameters,
                                               StatementOptions options) {
  return std::make_unique<GuardedStatement>(*this, sql, parameters, options);
}

std::unique_ptr<Inserter> Connection::inserter(const std::string& table, const std::vector<std::string>& columns,
                                               const RowMeta& fields) {
  return std::make_unique<TableInserter>(*this, table, columns, fields);
}

void Connection::copy_in(const std::string& sql, std::string_view bytes) {
  call([&] { session_->copy_in(sql, bytes); }, running(*this, sql));
}

std::string Connection::insert_sql(const std::string& table, const std::vector<std::string>& columns) const {
  if (columns.empty() && dialect().family != Family::MySql) return "INSERT INTO " + table + " DEFAULT VALUES";
  return fmt::format("INSERT INTO {} ({}) VALUES ({})", table, join(quoted(dialect(), columns), ", "),
                     join(std::vector<std::string>(columns.size(), "?"), ", "));
}

Column Connection::next_values(const std::string& sequence, std::size_t count) {
  if (count == 0) return ColumnBuilder(Type::Integer).finish();
  const std::string sql = dialect().next_value_sql(sequence);
  const Batch values = dialect().is_native_postgresql()
                           ? query(fmt::format("{} FROM generate_series(1, {})", sql, count))
                           : prepare(sql, {})->run({make_layout({}), {}, count}).rows;
  RowErrors errors;
  Column integers =
      Converter(values.fields()[0], Type::Integer, context_.conventions()).convert(values.column(0), errors);
  errors.throw_first();
  return integers;
}

std::optional<std::string> Connection::attempt(const std::function<void()>& work) {
  std::optional<std::string> refusal;
  call([&] {
    if (in_transaction()) {
      refusal = under_savepoint(*session_, work);
      return;
    }
    session_->set_autocommit(false);
    const auto restore = [this] {
      if (try_rollback()) session_->set_autocommit(true);
    };
    try {
      refusal = refusal_of([&] {
        work();
        session_->commit();
      });
    } catch (...) {
      restore();
      throw;
    }
    restore();
  });
  return refusal;
}

}
