#include "automation/database.h"

// Debian builds SOCI with bindings for Boost's types, whose headers are not needed here.
#include <soci/soci-config.h>
#undef SOCI_HAVE_BOOST
#include <soci/odbc/soci-odbc.h>
#include <soci/postgresql/soci-postgresql.h>
#include <soci/soci.h>
#include <soci/sqlite3/soci-sqlite3.h>

#include <unordered_map>

#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar::automation {
namespace {

/// SOCI's own spelling of placeholders.
std::string numbered(const std::string& sql) {
  std::string result;
  int count = 0;
  for (const char c : sql) result += c == '?' ? fmt::format(":p{}", ++count) : std::string(1, c);
  return result;
}

/// A statement with the buffers that it is bound to.
struct Prepared {
  Prepared(soci::session& session, const std::string& sql, std::size_t input_count, std::size_t width)
      : inputs(input_count), outputs(width), indicators(width), statement(session) {
    for (std::string& input : inputs) statement.exchange(soci::use(input));
    for (std::size_t i = 0; i < width; ++i) statement.exchange(soci::into(outputs[i], indicators[i]));
    statement.alloc();
    statement.prepare(numbered(sql));
    statement.define_and_bind();
  }

  Row row() const {
    Row result(outputs.size());
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if (indicators[i] != soci::i_null) result[i] = outputs[i];
    }
    return result;
  }

  Row inputs, outputs;
  std::vector<soci::indicator> indicators;
  soci::statement statement;
};

/// Leaves out the statement's values, which SOCI's own message lists.
[[noreturn]] void fail_with(const soci::soci_error& error) {
  fail(ErrorKind::Io, "Repository error: {}", strip(error.get_error_message()));
}

void open_postgresql(soci::session& session, const std::string& address) {
  // What libpq says about a malformed address quotes it, password and all.
  PQconninfoOption* parsed = PQconninfoParse(address.c_str(), nullptr);
  if (parsed == nullptr) fail(ErrorKind::Invalid, "AUTO_REPOSITORY is not a valid PostgreSQL address");
  std::string words = "connect_timeout=10 tcp_user_timeout=60000 client_encoding=UTF8";
  for (const PQconninfoOption* option = parsed; option->keyword != nullptr; ++option) {
    if (option->val == nullptr) continue;
    words += fmt::format(" {}='", option->keyword);
    for (const char c : std::string_view(option->val)) words.append(c == '\'' || c == '\\' ? "\\" : "") += c;
    words += '\'';
  }
  PQconninfoFree(parsed);
  session.open(*soci::factory_postgresql(), words);
  session << "SET client_min_messages = error";
}

}

struct Database::State {
  template <class Read>
  auto run(const std::string& sql, const Arguments& arguments, std::size_t width, const Read& read) {
    try {
      Prepared& prepared = statements.try_emplace(sql, session, sql, arguments.size(), width).first->second;
      for (std::size_t i = 0; i < arguments.size(); ++i) prepared.inputs[i] = arguments[i].text;
      return read(prepared, prepared.statement.execute(true));
    } catch (const soci::soci_error& error) {
      statements.erase(sql);
      fail_with(error);
    }
  }

  PGconn* postgresql() { return static_cast<soci::postgresql_session_backend*>(session.get_backend())->conn_; }

  soci::session session;
  std::unordered_map<std::string, Prepared> statements;
};

std::int64_t to_number(std::string_view text) { return parse_integer(text).value_or(0); }

Database::Kind Database::kind_of(std::string_view address) {
  if (address.starts_with("postgresql://") || address.starts_with("postgres://")) return Kind::Postgresql;
  if (address.find("://") != std::string_view::npos || address.find('=') != std::string_view::npos) {
    fail(ErrorKind::Invalid, "AUTO_REPOSITORY must be a file or start with postgresql://");
  }
  return Kind::Sqlite;
}

Database::Database(Kind kind, const std::string& address) : kind_(kind), state_(std::make_unique<State>()) {
  try {
    if (kind == Kind::Postgresql) open_postgresql(state_->session, address);
    if (kind == Kind::Odbc) state_->session.open(*soci::factory_odbc(), address);
    if (kind == Kind::Sqlite) {
      state_->session.open(*soci::factory_sqlite3(), fmt::format("db=\"{}\" timeout=60 synchronous=FULL", address));
      value("PRAGMA journal_mode = WAL");
    }
  } catch (const soci::soci_error& error) {
    fail_with(error);
  }
}

Database::~Database() = default;

std::int64_t Database::execute(const std::string& sql, const Arguments& arguments) {
  return state_->run(sql, arguments, 0,
                     [](Prepared& prepared, bool /*has_row*/) { return prepared.statement.get_affected_rows(); });
}

std::vector<Row> Database::rows(std::size_t width, const std::string& sql, const Arguments& arguments) {
  return state_->run(sql, arguments, width, [](Prepared& prepared, bool has_row) {
    std::vector<Row> result;
    for (; has_row; has_row = prepared.statement.fetch()) result.push_back(prepared.row());
    return result;
  });
}

std::string Database::value(const std::string& sql, const Arguments& arguments) {
  const std::vector<Row> found = rows(1, sql, arguments);
  return found.empty() ? "" : found[0][0];
}

Table Database::table(std::string_view columns, const std::string& rest, const Arguments& arguments) {
  Table result;
  for (const std::string_view name : split(columns, ',')) result.columns.emplace_back(strip(name));
  result.rows = rows(result.columns.size(), fmt::format("SELECT {} {}", columns, rest), arguments);
  return result;
}

std::vector<std::string> Database::columns_of(const std::string& table) {
  try {
    soci::row row;
    state_->session << "SELECT * FROM " + table + " WHERE 1 = 0", soci::into(row);
    std::vector<std::string> names;
    for (std::size_t i = 0; i < row.size(); ++i) names.push_back(lower_ascii(row.get_properties(i).get_name()));
    return names;
  } catch (const soci::odbc_soci_error& error) {
    // SQLite's driver has no code of its own for a missing table.
    const std::string_view code = reinterpret_cast<const char*>(error.odbc_error_code());
    const bool is_missing = error.get_error_message().find("no such table") != std::string::npos;
    if (is_missing || code == "42S02" || code == "S0002" || code == "42P01") return {};
    fail_with(error);
  } catch (const soci::soci_error& error) {
    fail_with(error);
  }
}

int Database::socket() const { return PQsocket(state_->postgresql()); }

bool Database::take_notifications() {
  PGconn* connection = state_->postgresql();
  if (PQconsumeInput(connection) == 0) fail(ErrorKind::Io, "Repository error: {}", strip(PQerrorMessage(connection)));
  bool any = false;
  while (PGnotify* notification = PQnotifies(connection)) {
    any |= notification->be_pid != PQbackendPID(connection);
    PQfreemem(notification);
  }
  return any;
}

Transaction::Transaction(Database& database, Mode mode) : database_(&database) {
  if (database.is_postgresql()) {
    database.execute(mode == Mode::Write ? "BEGIN" : "BEGIN ISOLATION LEVEL REPEATABLE READ");
  } else {
    database.execute(mode == Mode::Write ? "BEGIN IMMEDIATE" : "BEGIN");
  }
}

Transaction::~Transaction() {
  try {
    if (database_ != nullptr) database_->execute("ROLLBACK");
  } catch (const Error&) {
    // The connection is gone, and the transaction with it.
  }
}

void Transaction::commit() {
  database_->execute("COMMIT");
  database_ = nullptr;
}

}
