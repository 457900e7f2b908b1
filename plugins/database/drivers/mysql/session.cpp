#include "drivers/mysql/session.h"

#include <errmsg.h>
#include <mysqld_error.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <array>

#include "connection/sql_text.h"
#include "drivers/mysql/link.h"
#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar::database::mysql {
namespace {

void keep_alive(int socket) {
  const auto set = [&](int level, int option, int value) { setsockopt(socket, level, option, &value, sizeof value); };
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, 60);
  set(IPPROTO_TCP, TCP_KEEPINTVL, 10);
  set(IPPROTO_TCP, TCP_KEEPCNT, 6);
}

/// Whether the error is about the connection, the transaction or resources, and not about the statement.
bool is_outage(unsigned code) {
  constexpr unsigned mysql_query_timeout = 3024;
  constexpr std::array<unsigned, 11> codes{ER_LOCK_DEADLOCK,    ER_LOCK_WAIT_TIMEOUT, ER_QUERY_INTERRUPTED,
                                           ER_SERVER_SHUTDOWN,  ER_CONNECTION_KILLED, ER_STATEMENT_TIMEOUT,
                                           ER_RECORD_FILE_FULL, ER_DISK_FULL,         ER_NET_PACKET_TOO_LARGE,
                                           ER_LOCK_TABLE_FULL,  mysql_query_timeout};
  return IS_MYSQL_ERROR(code) || IS_MARIADB_ERROR(code) || std::find(codes.begin(), codes.end(), code) != codes.end();
}

}

MysqlSession::MysqlSession(std::shared_ptr<const Definition> definition)
    : Session(std::move(definition)),
      link_(connect(this->definition(), this->definition().connect_seconds)),
      handle_(link_.get()),
      thread_(mysql_thread_id(handle_)),
      socket_(mysql_get_socket(handle_)) {
  const Definition& given = this->definition();
  keep_alive(socket_);
  // No statement may make the library send a file of this machine.
  mysql_set_local_infile_handler(
      handle_, [](void**, const char*, void*) { return 1; }, [](void*, char*, unsigned) { return -1; }, [](void*) {},
      [](void*, char* message, unsigned size) {
        std::snprintf(message, size, "LOAD DATA LOCAL is not supported; use the MySQL bulk loader step");
        return int{ER_NOT_ALLOWED_COMMAND};
      },
      nullptr);
  zero_dates_are_null_ = given.is_mariadb() || lower_ascii(given.option("zerodatetimebehavior")).ends_with("null");
}

void MysqlSession::configure() {
  // A reader may be held up for long by the steps after it.
  std::string sql = "SET NAMES utf8mb4, autocommit = 1, net_write_timeout = 86400";
  if (!definition().option_is("jdbccomplianttruncation", "false")) {
    sql += ", sql_mode = TRIM(LEADING ',' FROM CONCAT(@@sql_mode, ',STRICT_TRANS_TABLES'))";
  }
  if (const auto seconds = definition().statement_seconds; seconds > 0) {
    sql += mariadb_connection(handle_) != 0 ? fmt::format(", max_statement_time = {}", seconds)
                                            : fmt::format(", max_execution_time = {}", seconds * millis_per_second);
  }
  execute(sql);
  if (!definition().option("sessionvariables").empty()) execute("SET " + definition().option("sessionvariables"));
}

bool MysqlSession::reset() {
  several_.reset();
  const std::string& database = definition().database;
  return !database.empty() && mysql_reset_connection(handle_) == 0 && mysql_select_db(handle_, database.c_str()) == 0;
}

void MysqlSession::fail_with(unsigned code, const char* message) const {
  if (!is_outage(code)) throw Error(ErrorKind::Data, message);
  fail(ErrorKind::Io, "the connection {} failed: {}", quote(definition().name), message);
}

void MysqlSession::check() const {
  if (mysql_errno(handle_) != 0) fail_with(mysql_errno(handle_), mysql_error(handle_));
}

void MysqlSession::send(std::string_view sql, bool several) {
  if (std::exchange(limited_, false)) execute("SET sql_select_limit = DEFAULT");
  several = several || definition().option_is("allowmultiqueries", "true");
  // Only a semicolon can make the setting matter.
  if (several_ != several && sql.find(';') != std::string_view::npos) {
    mysql_set_server_option(handle_, several ? MYSQL_OPTION_MULTI_STATEMENTS_ON : MYSQL_OPTION_MULTI_STATEMENTS_OFF);
    check();
    several_ = several;
  }
  if (mysql_real_query(handle_, sql.data(), sql.size()) != 0) check();
}

Rows MysqlSession::rows() {
  Rows result(mysql_field_count(handle_) > 0 ? mysql_use_result(handle_) : nullptr, mysql_free_result);
  check();
  return result;
}

bool MysqlSession::next_result() {
  const int status = mysql_more_results(handle_) != 0 ? mysql_next_result(handle_) : -1;
  check();
  return status == 0;
}

void MysqlSession::skip_results() {
  while (next_result()) rows();
}

std::int64_t MysqlSession::execute(const std::string& sql) {
  send(sql);
  std::int64_t count = 0;
  if (const Rows result = rows()) {
    while (mysql_fetch_row(result.get()) != nullptr) ++count;
  } else {
    count = static_cast<std::int64_t>(mysql_affected_rows(handle_));
  }
  skip_results();
  return count;
}

Layout MysqlSession::describe(const std::string& sql, const RowMeta& /*parameters*/) {
  const std::unique_ptr<MYSQL_STMT, my_bool (*)(MYSQL_STMT*)> statement(mysql_stmt_init(handle_), mysql_stmt_close);
  if (!statement) check();
  if (mysql_stmt_prepare(statement.get(), sql.data(), sql.size()) != 0) {
    fail_with(mysql_stmt_errno(statement.get()), mysql_stmt_error(statement.get()));
  }
  const Rows description(mysql_stmt_result_metadata(statement.get()), mysql_free_result);
  return result_layout(result_columns(description.get()), definition());
}

std::vector<std::vector<std::string>> MysqlSession::texts_of(const std::string& sql) {
  send(sql);
  const Rows result = rows();
  std::vector<std::vector<std::string>> table;
  while (MYSQL_ROW row = mysql_fetch_row(result.get())) {
    table.emplace_back();
    for (unsigned index = 0; index < mysql_num_fields(result.get()); ++index) {
      table.back().emplace_back(row[index] != nullptr ? row[index] : "");
    }
  }
  check();
  return table;
}

TableFacts MysqlSession::table_facts(const std::string& table) {
  const std::vector<std::string> created = texts_of("SHOW CREATE TABLE " + table).at(0);
  const auto says = [&](const std::string& part) { return created.at(1).find(part) != std::string::npos; };
  TableFacts facts{.transactional = says("\n) ENGINE=InnoDB"),
                   .repeatable = !says("AUTO_INCREMENT") && !says("nextval(")};
  for (const auto& column : texts_of("SHOW COLUMNS FROM " + table))
    facts.columns.push_back({column.at(0), column.at(1)});
  const std::string triggers = "SELECT 1 FROM information_schema.triggers WHERE event_object_table = " +
                               definition().dialect.literal(created[0]);
  facts.plain = facts.transactional && !says("REFERENCES `" + created[0] + "`") && texts_of(triggers).empty();
  return facts;
}

void MysqlSession::apply_autocommit() { execute(autocommit() ? "SET autocommit = 1" : "SET autocommit = 0"); }

void MysqlSession::commit() { execute("COMMIT"); }

void MysqlSession::rollback() { execute("ROLLBACK"); }

void MysqlSession::cancel() noexcept {
  try {
    mysql_query(connect(definition(), 2).get(), fmt::format("KILL QUERY {}", thread_).c_str());
  } catch (const std::exception&) {
    sever();
  }
}

void MysqlSession::sever() noexcept { shutdown(socket_, SHUT_RDWR); }

}

namespace samovar::database {

std::unique_ptr<Session> connect_mysql(std::shared_ptr<const Definition> definition) {
  return std::make_unique<mysql::MysqlSession>(std::move(definition));
}

}
