#include <sql.h>
#include <sqlext.h>

#include <array>
#include <bit>

#include "connection/results.h"
#include "drivers/odbc/connect_string.h"
#include "drivers/row_statement.h"
#include "samovar/error.h"
#include "samovar/sdk/encoding.h"
#include "samovar/sdk/strings.h"

// Text travels as UTF-16 and decimals as text, which every driver takes without loss. SOCI is not used here: it
// connects through ODBC's 8-bit call, after which drivers squeeze text into the locale's encoding.
namespace samovar::database::odbc {
namespace {

using Kind = ResultColumn::Kind;

/// ODBC passes numbers as pointers.
SQLPOINTER as_attribute(SQLULEN number) { return std::bit_cast<SQLPOINTER>(number); }

using Handle = std::shared_ptr<void>;

Handle allocate(SQLSMALLINT kind, SQLHANDLE parent) {
  SQLHANDLE handle = nullptr;
  if (!SQL_SUCCEEDED(SQLAllocHandle(kind, parent, &handle))) fail(ErrorKind::Io, "ODBC cannot allocate a handle");
  return {handle, [kind](SQLHANDLE done) { SQLFreeHandle(kind, done); }};
}

class OdbcSession final : public Session {
 public:
  explicit OdbcSession(std::shared_ptr<const Definition> definition) : Session(std::move(definition)) {
    SQLSetEnvAttr(environment_.get(), SQL_ATTR_ODBC_VERSION, as_attribute(SQL_OV_ODBC3), 0);
    connection_ = allocate(SQL_HANDLE_DBC, environment_.get());
    SQLSetConnectAttr(handle(), SQL_ATTR_LOGIN_TIMEOUT, as_attribute(this->definition().connect_seconds), 0);
    std::string text = wide_.encode(connect_string(this->definition())) + std::string(2, '\0');
    check(SQLDriverConnectW(handle(), nullptr, reinterpret_cast<SQLWCHAR*>(text.data()), SQL_NTS, nullptr, 0, nullptr,
                            SQL_DRIVER_NOPROMPT),
          SQL_HANDLE_DBC, handle());
  }
  ~OdbcSession() override { SQLDisconnect(handle()); }

  void configure() override {}
  std::int64_t execute(const std::string& sql) override;
  std::unique_ptr<Statement> prepare(const std::string& sql, const RowMeta& parameters,
                                     StatementOptions options) override;
  std::unique_ptr<Cursor> open(const std::string& sql, const Batch& parameters, QueryOptions options) override;
  Layout describe(const std::string& sql, const RowMeta& parameters) override;

  void commit() override { end(SQL_COMMIT); }
  void rollback() override { end(SQL_ROLLBACK); }
  void cancel() noexcept override {
    const std::lock_guard lock(active_mutex_);
    if (active_ != nullptr) SQLCancel(active_);
  }

  SQLHDBC handle() const { return connection_.get(); }
  const Charset& wide() const { return wide_; }
  /// The statement that a stop would cancel.
  void set_active(SQLHSTMT statement) {
    const std::lock_guard lock(active_mutex_);
    active_ = statement;
  }

  /// False for SQL_NO_DATA.
  bool check(SQLRETURN status, SQLSMALLINT kind, SQLHANDLE source) const {
    if (SQL_SUCCEEDED(status) || status == SQL_NO_DATA) return status != SQL_NO_DATA;
    std::array<char, 6> state{};
    std::array<char, 2048> message{};
    SQLGetDiagRec(kind, source, 1, reinterpret_cast<SQLCHAR*>(state.data()), nullptr,
                  reinterpret_cast<SQLCHAR*>(message.data()), message.size(), nullptr);
    const std::string_view code = state.data();
    SQLUINTEGER dead = SQL_CD_FALSE;
    SQLGetConnectAttr(handle(), SQL_ATTR_CONNECTION_DEAD, &dead, 0, nullptr);
    const bool outage = dead == SQL_CD_TRUE || code.starts_with("08") || code.starts_with("40") ||
                        code.starts_with("57") || code.starts_with("HYT") || code == "HY008";
    const std::string_view text = message.data();
    fail(outage ? ErrorKind::Io : ErrorKind::Data, "{} (state {})", strip(text.substr(0, valid_utf8_size(text))), code);
  }

 private:
  void apply_autocommit() override {
    const SQLULEN mode = autocommit() ? SQL_AUTOCOMMIT_ON : SQL_AUTOCOMMIT_OFF;
    check(SQLSetConnectAttr(handle(), SQL_ATTR_AUTOCOMMIT, as_attribute(mode), 0), SQL_HANDLE_DBC, handle());
  }
  void end(SQLSMALLINT how) {
    if (!autocommit()) check(SQLEndTran(SQL_HANDLE_DBC, handle(), how), SQL_HANDLE_DBC, handle());
  }

  Handle environment_ = allocate(SQL_HANDLE_ENV, nullptr);
  Handle connection_;
  Charset wide_{"UTF-16LE"};
  std::mutex active_mutex_;
  SQLHSTMT active_ = nullptr;
};

Kind kind_for(SQLSMALLINT type) {
  constexpr SQLSMALLINT sql_server_time = -154;
  constexpr SQLSMALLINT sql_server_zoned_time = -155;
  switch (type) {
    case SQL_CHAR:
    case SQL_VARCHAR:
    case SQL_WCHAR:
    case SQL_WVARCHAR: return Kind::Text;
    case SQL_TINYINT: return Kind::TinyInt;
    case SQL_SMALLINT: return Kind::SmallInt;
    case SQL_INTEGER: return Kind::Int;
    case SQL_BIGINT: return Kind::BigInt;
    case SQL_DECIMAL:
    case SQL_NUMERIC: return Kind::Decimal;
    case SQL_REAL:
    case SQL_FLOAT:
    case SQL_DOUBLE: return Kind::Float;
    case SQL_BIT: return Kind::Boolean;
    case SQL_TYPE_DATE:
    case SQL_TYPE_TIME:
    case sql_server_time: return Kind::Date;
    case SQL_TYPE_TIMESTAMP:
    case sql_server_zoned_time: return Kind::Timestamp;
    case SQL_BINARY:
    case SQL_VARBINARY:
    case SQL_LONGVARBINARY: return Kind::Binary;
    default: return Kind::Other;
  }
}

/// A statement handle, with the buffers of its parameters.
class Command {
 public:
  Command(OdbcSession& session, const std::string& sql) : session_(session), text_(session.wide().encode(sql)) {
    session.check(SQLAllocHandle(SQL_HANDLE_STMT, session.handle(), &handle_), SQL_HANDLE_DBC, session.handle());
    if (const auto seconds = session.definition().statement_seconds; seconds > 0) {
      SQLSetStmtAttr(handle_, SQL_ATTR_QUERY_TIMEOUT, as_attribute(seconds), 0);
    }
  }
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  ~Command() {
    session_.set_active(nullptr);
    SQLFreeHandle(SQL_HANDLE_STMT, handle_);
  }

  void prepare() {
    if (!prepared_) check(SQLPrepareW(handle_, text(), text_size()));
    prepared_ = true;
  }

  /// Goes on to the first result with columns if `wants_rows`.
  void execute(std::vector<ParameterColumn>& values, std::size_t row, bool wants_rows = false) {
    SQLFreeStmt(handle_, SQL_CLOSE);
    session_.set_active(handle_);
    slots_.resize(values.size());
    for (std::size_t index = 0; index < values.size(); ++index) bind(index, values[index], row);
    if (!values.empty()) prepare();
    check(prepared_ ? SQLExecute(handle_) : SQLExecDirectW(handle_, text(), text_size()));
    while (wants_rows && column_count() == 0 && next_result()) continue;
  }

  bool next_result() { return check(SQLMoreResults(handle_)); }
  bool next_row() { return check(SQLFetch(handle_)); }
  /// A later statement of the text reports its failure only when its result is asked for.
  void skip_results() {
    while (next_result()) continue;
  }

  SQLSMALLINT column_count() const {
    SQLSMALLINT count = 0;
    check(SQLNumResultCols(handle_, &count));
    return count;
  }

  std::int64_t changed_rows() const {
    SQLLEN count = 0;
    SQLRowCount(handle_, &count);
    return std::max<SQLLEN>(count, 0);
  }

  std::vector<ResultColumn> columns() {
    std::vector<ResultColumn> columns;
    types_.assign(column_count(), 0);
    for (SQLSMALLINT& type : types_) {
      std::array<SQLWCHAR, 512> name{};
      SQLSMALLINT name_size = 0;
      SQLSMALLINT scale = 0;
      SQLULEN size = 0;
      check(SQLDescribeColW(handle_, columns.size() + 1, name.data(), name.size(), &name_size, &type, &size, &scale,
                            nullptr));
      const std::size_t name_bytes = std::min<std::size_t>(name_size, name.size() - 1) * sizeof(SQLWCHAR);
      const Kind kind = kind_for(type);
      if (kind == Kind::Float || kind == Kind::Date) scale = type == SQL_TYPE_DATE ? 1 : 0;
      const bool unlimited = kind == Kind::Text && (size == 0 || size > 1'000'000);
      columns.push_back({session_.wide().decode({reinterpret_cast<const char*>(name.data()), name_bytes}), kind,
                         unlimited ? -1 : static_cast<int>(size), scale});
    }
    return columns;
  }

  /// Adds the values of the next row. False at the end.
  bool fetch(ResultBuilder& rows) {
    if (!next_row()) return false;
    for (std::size_t column = 0; column < rows.columns(); ++column) add_value(rows, column);
    return true;
  }

 private:
  struct Slot {
    std::string bytes;
    SQLLEN length;
  };

  bool check(SQLRETURN status) const { return session_.check(status, SQL_HANDLE_STMT, handle_); }
  SQLWCHAR* text() { return reinterpret_cast<SQLWCHAR*>(text_.data()); }
  SQLINTEGER text_size() const { return static_cast<SQLINTEGER>(text_.size() / sizeof(SQLWCHAR)); }

  template <class Plain>
  static std::string bytes_of(const Plain& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
  }

  static std::string time_bytes(WallTime wall) {
    const CivilDate date = civil_date(wall.day);
    const std::int64_t seconds = wall.nanos / 1'000'000'000;
    if (date.year < 1 || date.year > 9999) fail(ErrorKind::Data, "ODBC cannot send a date in the year {}", date.year);
    const auto part = [](std::int64_t value) { return static_cast<SQLUSMALLINT>(value); };
    return bytes_of(SQL_TIMESTAMP_STRUCT{static_cast<SQLSMALLINT>(date.year), part(date.month), part(date.day),
                                         part(seconds / 3600), part(seconds / 60 % 60), part(seconds % 60),
                                         static_cast<SQLUINTEGER>(wall.nanos % 1'000'000'000)});
  }

  void bind(std::size_t index, ParameterColumn& column, std::size_t row) {
    Slot& slot = slots_[index];
    const auto as = [&](std::string bytes, int held, int sent, std::size_t size, std::size_t scale = 0) {
      slot.bytes = std::move(bytes);
      slot.length = column.is_null(row) ? SQL_NULL_DATA : static_cast<SQLLEN>(slot.bytes.size());
      check(SQLBindParameter(handle_, index + 1, SQL_PARAM_INPUT, static_cast<SQLSMALLINT>(held),
                             static_cast<SQLSMALLINT>(sent), std::max<std::size_t>(size, 1),
                             static_cast<SQLSMALLINT>(scale), slot.bytes.data(), static_cast<SQLLEN>(slot.bytes.size()),
                             &slot.length));
    };
    const Type type = column.type();
    if (is_temporal(type)) return as(time_bytes(column.wall(row)), SQL_C_TYPE_TIMESTAMP, SQL_TYPE_TIMESTAMP, 26, 6);
    if (type == Type::Number) return as(bytes_of(column.cell<double>(row)), SQL_C_DOUBLE, SQL_DOUBLE, 15);
    if (type == Type::Boolean) return as(bytes_of(column.cell<bool>(row)), SQL_C_BIT, SQL_BIT, 1);
    if (type == Type::Integer && session_.family() != Family::Oracle) {
      return as(bytes_of(column.cell<std::int64_t>(row)), SQL_C_SBIGINT, SQL_BIGINT, 19);
    }
    std::string text;
    if (type == Type::Binary) text = column.cell<Text>(row).view();
    if (type != Type::Binary && !column.is_null(row)) column.append_text(text, row);
    constexpr std::size_t longest_short = 4000;
    const bool is_long = text.size() > longest_short;
    const std::size_t size = std::max(text.size(), longest_short);
    if (type == Type::Binary) return as(text, SQL_C_BINARY, is_long ? SQL_LONGVARBINARY : SQL_VARBINARY, size);
    if (is_numeric(type)) {
      return as(text, SQL_C_CHAR, SQL_DECIMAL, 38, text.size() - std::min(text.find('.'), text.size() - 1) - 1);
    }
    as(session_.wide().encode(text), SQL_C_WCHAR, is_long ? SQL_WLONGVARCHAR : SQL_WVARCHAR, size);
  }

  /// All of a value, in as many parts as it takes. `ending` is the size of the zero that ends each part.
  std::optional<std::string> read(std::size_t column, SQLSMALLINT type, std::size_t ending) {
    std::string bytes;
    for (std::size_t room = 256;; room *= 4) {
      const std::size_t start = bytes.size();
      bytes.resize(start + room + ending);
      SQLLEN left = 0;
      check(SQLGetData(handle_, column + 1, type, &bytes[start], static_cast<SQLLEN>(room + ending), &left));
      if (left == SQL_NULL_DATA) return {};
      const bool whole = left != SQL_NO_TOTAL && static_cast<std::size_t>(left) <= room;
      bytes.resize(start + (whole ? left : room));
      if (whole) return bytes;
    }
  }

  template <class Plain>
  std::optional<Plain> read_plain(std::size_t column, SQLSMALLINT type) {
    Plain value{};
    SQLLEN size = 0;
    check(SQLGetData(handle_, column + 1, type, &value, sizeof value, &size));
    return size == SQL_NULL_DATA ? std::nullopt : std::optional(value);
  }

  void add_value(ResultBuilder& rows, std::size_t column) {
    if (kind_for(types_[column]) == Kind::Float) {
      if (const auto number = read_plain<double>(column, SQL_C_DOUBLE)) return rows.add(column, *number);
    } else if (types_[column] == SQL_TYPE_TIMESTAMP || types_[column] == SQL_TYPE_DATE) {
      if (const auto time = read_plain<SQL_TIMESTAMP_STRUCT>(column, SQL_C_TYPE_TIMESTAMP)) {
        const std::int64_t hours = day_of(time->year, time->month, time->day) * 24 + time->hour;
        return rows.add_wall(column, {(hours * 60 + time->minute) * 60 + time->second, time->fraction});
      }
    } else if (rows.type(column) == Type::String) {
      if (const auto text = read(column, SQL_C_WCHAR, 2)) return rows.add_bytes(column, session_.wide().decode(*text));
    } else {
      const bool binary = rows.type(column) == Type::Binary;
      const auto bytes = read(column, binary ? SQL_C_BINARY : SQL_C_CHAR, binary ? 0 : 1);
      if (bytes) return rows.add_text(column, *bytes);
    }
    rows.add_null(column);
  }

  OdbcSession& session_;
  std::string text_;
  SQLHSTMT handle_ = nullptr;
  bool prepared_ = false;
  std::vector<Slot> slots_;
  std::vector<SQLSMALLINT> types_;
};

class OdbcCursor : public RowCursor {
 public:
  OdbcCursor(OdbcSession& session, const std::string& sql, const Batch& parameters, QueryOptions options)
      : RowCursor(options), command_(session, sql) {
    std::vector<ParameterColumn> values = ParameterColumn::all(parameters, session.zone());
    command_.execute(values, 0, true);
    start(session, command_.columns());
  }

 private:
  bool fetch(ResultBuilder& rows) override {
    if (command_.fetch(rows)) return true;
    skip_rest();
    return false;
  }
  void skip_rest() override { command_.skip_results(); }

  Command command_;
};

std::string last_key_sql(const Dialect& dialect) {
  switch (dialect.family) {
    case Family::PostgreSql: return "SELECT lastval()";
    case Family::MySql: return "SELECT CAST(LAST_INSERT_ID() AS SIGNED)";
    case Family::Sqlite: return "SELECT last_insert_rowid()";
    case Family::SqlServer: return "SELECT CAST(@@IDENTITY AS BIGINT)";
    case Family::Db2: return "SELECT BIGINT(IDENTITY_VAL_LOCAL()) FROM SYSIBM.SYSDUMMY1";
    default: fail(ErrorKind::Unsupported, "generated keys are not supported for the connection type {}", dialect.type);
  }
}

class OdbcStatement : public RowStatement {
 public:
  OdbcStatement(OdbcSession& session, const std::string& sql, StatementOptions options)
      : RowStatement(session, options),
        session_(session),
        command_(session, sql),
        key_sql_(options.return_keys ? last_key_sql(session.definition().dialect) : "") {}

 private:
  std::int64_t execute(std::vector<ParameterColumn>& values, std::size_t row) override {
    command_.execute(values, row);
    const bool is_query = command_.column_count() > 0;
    if (is_query && !rows_) rows_.emplace(session_, command_.columns());
    std::int64_t count = is_query ? 0 : command_.changed_rows();
    for (; is_query && !is_enough(count) && command_.fetch(*rows_); ++count) rows_->end_row();
    command_.skip_results();
    return count;
  }

  std::optional<std::int64_t> generated_key() override {
    const std::optional<Batch> batch = OdbcCursor(session_, key_sql_, {make_layout({}), {}, 1}, {1, 1}).next();
    const Value key = batch ? batch->column(0).value(0) : Value();
    if (key.type() == Type::String) return parse_integer(key.text());
    return key.is_null() ? std::nullopt : std::optional(key.integer());
  }

  Batch take_rows() override { return rows_ ? rows_->finish() : Batch(); }

  OdbcSession& session_;
  Command command_;
  std::string key_sql_;
  std::optional<ResultBuilder> rows_;
};

std::int64_t OdbcSession::execute(const std::string& sql) {
  Command command(*this, sql);
  std::vector<ParameterColumn> none;
  command.execute(none, 0);
  const bool is_query = command.column_count() > 0;
  std::int64_t count = is_query ? 0 : command.changed_rows();
  while (is_query && command.next_row()) ++count;
  command.skip_results();
  return count;
}

std::unique_ptr<Statement> OdbcSession::prepare(const std::string& sql, const RowMeta& /*parameters*/,
                                                StatementOptions options) {
  return std::make_unique<OdbcStatement>(*this, sql, options);
}

std::unique_ptr<Cursor> OdbcSession::open(const std::string& sql, const Batch& parameters, QueryOptions options) {
  return std::make_unique<OdbcCursor>(*this, sql, parameters, options);
}

Layout OdbcSession::describe(const std::string& sql, const RowMeta& /*parameters*/) {
  Command command(*this, sql);
  command.prepare();
  return result_layout(command.columns(), definition());
}

}
}

namespace samovar::database {

std::unique_ptr<Session> connect_odbc(std::shared_ptr<const Definition> definition) {
  return std::make_unique<odbc::OdbcSession>(std::move(definition));
}

}
