#pragma once

#include <libpq-fe.h>

#include <memory>

#include "connection/results.h"
#include "drivers/soci.h"

namespace samovar::database::postgresql {

struct ResultDeleter {
  void operator()(PGresult* result) const { PQclear(result); }
};
using Reply = std::unique_ptr<PGresult, ResultDeleter>;

class PostgresqlSession final : public Session {
 public:
  explicit PostgresqlSession(std::shared_ptr<const Definition> definition);

  void configure() override;
  bool reset() override;
  std::int64_t execute(const std::string& sql) override;
  std::unique_ptr<Statement> prepare(const std::string& sql, const RowMeta& parameters,
                                     StatementOptions options) override;
  std::unique_ptr<Cursor> open(const std::string& sql, const Batch& parameters, QueryOptions options) override;
  Layout describe(const std::string& sql, const RowMeta& parameters) override;
  std::optional<std::string> query_for_arrays(const std::string& sql, const Batch& sample, std::size_t limit) override;
  TableFacts table_facts(const std::string& table) override;
  std::unique_ptr<BulkLoader> bulk_loader(const std::string& table, const std::vector<std::string>& columns,
                                          const RowMeta& fields, const TableFacts& facts) override;
  void copy_in(const std::string& sql, std::string_view bytes) override;
  void commit() override;
  void rollback() override;
  void cancel() noexcept override;
  void sever() noexcept override;

  PGconn* handle() const { return handle_; }
  /// The commands that must go before the next statement: BEGIN and those about savepoints. They share its round trip.
  std::vector<std::string> take_owed();
  void send_owed();
  /// Has the server plan anew after so many rows. A plan that was made for a small table would scan it as it grows.
  void age_plans(std::size_t rows);
  /// Throws unless the reply tells of success.
  Reply checked(PGresult* reply);
  /// The line of COPY's data that the last failure named, or 0.
  std::size_t refused_line() const { return refused_line_; }
  /// For libpq's calls that return 1 once they have sent something.
  void check_sent(int status);
  /// Reads and drops replies until the server is ready again, and throws the first failure among them.
  void finish_replies();
  /// Prepares the statement under the name, which may be empty, and returns its description.
  Reply parse(const std::string& name, const std::string& sql, const std::vector<Oid>& types);
  std::string new_statement_name();
  /// Has the server forget the statement, when the next one is named.
  void retire_statement(const std::string& name) { retired_ += "DEALLOCATE " + name + ";"; }

 private:
  void owe(const std::string& command) override { owed_.push_back(command); }

  soci::session session_;
  PGconn* handle_;
  std::unique_ptr<PGcancel, void (*)(PGcancel*)> canceller_;
  int socket_;
  std::size_t statements_ = 0;
  std::size_t rows_since_planning_ = 0;
  std::size_t refused_line_ = 0;
  std::string retired_;
  std::vector<std::string> owed_;
};

/// The rows that a command changed or returned.
std::int64_t count_of(PGresult* reply);
/// With $1, $2 and so on for the ? marks.
std::string numbered_marks(const std::string& sql);

}
