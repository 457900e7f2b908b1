#include "drivers/postgresql/session.h"

#include <soci/postgresql/soci-postgresql.h>
#include <sys/socket.h>

#include <array>
#include <charconv>

#include "connection/sql_text.h"
#include "drivers/postgresql/values.h"
#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar::database::postgresql {
namespace {

/// An address, since SOCI takes any other form apart at blanks, also within a password.
std::string address_of(const Definition& definition) {
  std::string address = "postgresql://";
  const auto add = [&](std::string_view key, std::string_view value) {
    if (value.empty()) return;
    address += fmt::format("{}{}=", address.ends_with('/') ? '?' : '&', key);
    for (const unsigned char byte : value) address += fmt::format("%{:02X}", byte);
  };
  add("host", definition.host.empty() ? "localhost" : definition.host);
  add("port", definition.port);
  add("dbname", definition.database);
  add("user", definition.user);
  add("password", definition.password);
  add("client_encoding", "UTF8");
  add("connect_timeout", std::to_string(definition.connect_seconds));
  add("keepalives_idle", "60");
  add("keepalives_interval", "10");
  add("keepalives_count", "6");
  add("fallback_application_name", "Samovar");
  add("application_name", definition.option("applicationname"));
  if (definition.option_is("ssl", "true") && definition.option("sslmode").empty()) {
    add("sslmode", definition.option("sslfactory").ends_with("NonValidatingFactory") ? "require" : "verify-full");
  }
  for (const char* key : {"sslmode", "sslcert", "sslkey", "sslrootcert", "sslpassword", "options", "gssencmode"}) {
    add(key, definition.option(key));
  }
  return address;
}

/// PostgreSQL counts offsets westwards.
std::string zone_name(const TimeZone& zone) {
  std::string id = zone.id();
  if (id.size() > 3 && id.starts_with("GMT") && (id[3] == '+' || id[3] == '-')) id[3] = id[3] == '+' ? '-' : '+';
  return id;
}

std::string_view field_of(const PGresult* reply, int code) {
  const char* text = PQresultErrorField(reply, code);
  return text != nullptr ? text : "";
}

/// From "COPY orders, line 7, column total".
std::size_t line_in(std::string_view context) {
  constexpr std::string_view label = ", line ";
  std::size_t line = 0;
  if (const std::size_t at = context.find(label); at != std::string_view::npos) {
    std::from_chars(context.data() + at + label.size(), context.data() + context.size(), line);
  }
  return line;
}

/// Whether the state is about the connection, the transaction, resources or an operator, and not about the statement.
bool is_outage(std::string_view state) {
  constexpr std::array<std::string_view, 7> classes{"08", "25P", "40", "53", "57", "58", "XX"};
  return state.empty() ||
         std::any_of(classes.begin(), classes.end(), [&](std::string_view one) { return state.starts_with(one); });
}

constexpr const char* facts_sql = R"(
WITH RECURSIVE family(oid) AS (
  SELECT $1::regclass::oid UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = family.oid)
SELECT attname, format_type(atttypid, -1),
  NOT EXISTS (SELECT FROM pg_class JOIN family USING (oid) WHERE relkind NOT IN ('r', 'p') OR relhasrules OR relrowsecurity)
  AND NOT EXISTS (SELECT FROM pg_trigger JOIN family ON tgrelid = family.oid
                  WHERE NOT tgisinternal OR tgconstrrelid IN (TABLE family)),
  attidentity = '' AND coalesce(pg_get_expr(adbin, adrelid), typdefault, '') NOT LIKE '%nextval(%',
  EXISTS (SELECT FROM pg_trigger JOIN family ON tgrelid = family.oid WHERE tgdeferrable)
FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum)";

}

PostgresqlSession::PostgresqlSession(std::shared_ptr<const Definition> definition)
    : Session(std::move(definition)),
      session_(*soci::factory_postgresql(), address_of(this->definition())),
      handle_(static_cast<soci::postgresql_session_backend*>(session_.get_backend())->conn_),
      canceller_(PQgetCancel(handle_), PQfreeCancel),
      socket_(PQsocket(handle_)) {
  PQsetNoticeProcessor(
      handle_, [](void* /*context*/, const char* /*notice*/) {}, nullptr);
}

void PostgresqlSession::configure() {
  const Dialect& dialect = definition().dialect;
  std::string sql = "SET DateStyle = ISO; SET TimeZone = " + dialect.literal(zone_name(zone()));
  if (dialect.is_native_postgresql()) sql += "; SET extra_float_digits = 3; SET bytea_output = hex";
  if (const auto seconds = definition().statement_seconds; seconds > 0) {
    sql += fmt::format("; SET statement_timeout = {}", seconds * millis_per_second);
  }
  if (const std::string path = definition().option("currentschema"); !path.empty()) {
    sql += "; SELECT set_config('search_path', " + dialect.literal(path) + ", false)";
  }
  if (definition().option_is("readonly", "true")) sql += "; SET default_transaction_read_only = on";
  execute(sql);
}

bool PostgresqlSession::reset() {
  if (!definition().dialect.is_native_postgresql()) return false;
  retired_.clear();
  execute("DISCARD ALL");
  return true;
}

Reply PostgresqlSession::checked(PGresult* reply) {
  Reply owned(reply);
  const ExecStatusType status = PQresultStatus(reply);
  if (status != PGRES_FATAL_ERROR && status != PGRES_BAD_RESPONSE) return owned;
  std::string message(field_of(reply, PG_DIAG_MESSAGE_PRIMARY));
  if (message.empty()) {
    message =
        fmt::format("lost the connection {}: {}", quote(definition().name), split(PQerrorMessage(handle_), '\n')[0]);
  }
  for (const int code : {PG_DIAG_MESSAGE_DETAIL, PG_DIAG_MESSAGE_HINT}) {
    if (!field_of(reply, code).empty()) message += fmt::format(" ({})", field_of(reply, code));
  }
  refused_line_ = line_in(field_of(reply, PG_DIAG_CONTEXT));
  const std::string_view state = field_of(reply, PG_DIAG_SQLSTATE);
  throw Error(is_outage(state) || PQstatus(handle_) != CONNECTION_OK ? ErrorKind::Io : ErrorKind::Data, message);
}

void PostgresqlSession::check_sent(int status) {
  if (status != 1) checked(nullptr);
}

void PostgresqlSession::finish_replies() {
  Reply failure;
  while (Reply reply{PQgetResult(handle_)}) {
    const ExecStatusType status = PQresultStatus(reply.get());
    if (status == PGRES_COPY_IN) check_sent(PQputCopyEnd(handle_, "a script cannot supply the data of COPY"));
    for (char* data = nullptr; status == PGRES_COPY_OUT && PQgetCopyData(handle_, &data, 0) > 0;) PQfreemem(data);
    if (status == PGRES_FATAL_ERROR && !failure) failure = std::move(reply);
    if (PQstatus(handle_) != CONNECTION_OK) checked(failure.release());
  }
  if (failure) checked(failure.release());
}

std::vector<std::string> PostgresqlSession::take_owed() {
  if (!autocommit() && PQtransactionStatus(handle_) == PQTRANS_IDLE) owed_.insert(owed_.begin(), "BEGIN");
  return std::exchange(owed_, {});
}

void PostgresqlSession::send_owed() {
  if (const std::string commands = join(take_owed(), "; "); !commands.empty())
    checked(PQexec(handle_, commands.c_str()));
}

void PostgresqlSession::age_plans(std::size_t rows) {
  constexpr std::size_t lifetime = 2000;
  rows_since_planning_ += rows;
  if (rows_since_planning_ < lifetime) return;
  rows_since_planning_ = 0;
  owe("DISCARD PLANS");
}

std::int64_t PostgresqlSession::execute(const std::string& sql) {
  if (sql.find('\0') != std::string::npos) fail(ErrorKind::Data, "the statement holds a zero byte");
  send_owed();
  check_sent(PQsendQuery(handle_, sql.c_str()));
  PQsetSingleRowMode(handle_);
  Reply first(PQgetResult(handle_));
  while (PQresultStatus(first.get()) == PGRES_SINGLE_TUPLE) first.reset(PQgetResult(handle_));
  finish_replies();
  return count_of(checked(first.release()).get());
}

Reply PostgresqlSession::parse(const std::string& name, const std::string& sql, const std::vector<Oid>& types) {
  if (sql.find('\0') != std::string::npos) fail(ErrorKind::Data, "the statement holds a zero byte");
  send_owed();
  checked(PQprepare(handle_, name.c_str(), sql.c_str(), static_cast<int>(types.size()), types.data()));
  return checked(PQdescribePrepared(handle_, name.c_str()));
}

std::string PostgresqlSession::new_statement_name() {
  if (!retired_.empty()) execute(std::exchange(retired_, {}));
  return fmt::format("samovar_{}", ++statements_);
}

Layout PostgresqlSession::describe(const std::string& sql, const RowMeta& parameters) {
  const Reply description = parse("", numbered_marks(sql), parameter_types(parameters, definition(), false));
  return result_layout(result_columns(description.get()), definition());
}

TableFacts PostgresqlSession::table_facts(const std::string& table) {
  if (!definition().dialect.is_native_postgresql()) return {};
  send_owed();
  const char* name = table.c_str();
  const Reply rows = checked(PQexecParams(handle_, facts_sql, 1, nullptr, &name, nullptr, nullptr, 0));
  TableFacts facts{.transactional = true, .repeatable = true};
  for (int row = 0; row < PQntuples(rows.get()); ++row) {
    facts.columns.push_back({PQgetvalue(rows.get(), row, 0), PQgetvalue(rows.get(), row, 1)});
    facts.plain = *PQgetvalue(rows.get(), row, 2) == 't';
    facts.defers = *PQgetvalue(rows.get(), row, 4) == 't';
    facts.repeatable = facts.repeatable && *PQgetvalue(rows.get(), row, 3) == 't';
  }
  return facts;
}

void PostgresqlSession::commit() {
  owed_.clear();
  if (PQtransactionStatus(handle_) == PQTRANS_IDLE) return;
  const Reply reply = checked(PQexec(handle_, "COMMIT"));
  if (std::string_view(PQcmdStatus(reply.get())) != "COMMIT") {
    fail(ErrorKind::Io, "cannot commit: the server had given up the transaction");
  }
}

void PostgresqlSession::rollback() {
  owed_.clear();
  if (PQtransactionStatus(handle_) != PQTRANS_IDLE) checked(PQexec(handle_, "ROLLBACK"));
}

void PostgresqlSession::cancel() noexcept {
  std::array<char, 256> ignored{};
  PQcancel(canceller_.get(), ignored.data(), ignored.size());
}

void PostgresqlSession::sever() noexcept { shutdown(socket_, SHUT_RDWR); }

std::int64_t count_of(PGresult* reply) { return parse_integer(PQcmdTuples(reply)).value_or(PQntuples(reply)); }

std::string numbered_marks(const std::string& sql) {
  const std::vector<std::string> pieces = split_at_marks(sql, Family::PostgreSql);
  std::string numbered = pieces[0];
  for (std::size_t mark = 1; mark < pieces.size(); ++mark) numbered += fmt::format(" ${} {}", mark, pieces[mark]);
  return numbered;
}

}

namespace samovar::database {

std::unique_ptr<Session> connect_postgresql(std::shared_ptr<const Definition> definition) {
  return std::make_unique<postgresql::PostgresqlSession>(std::move(definition));
}

}
