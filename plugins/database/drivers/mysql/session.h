#pragma once

#include <mysql.h>

#include "connection/parameters.h"
#include "connection/results.h"

/// MySQL and MariaDB. As their JDBC drivers do, this one writes values into the statement, escaped by the library.
namespace samovar::database::mysql {

using Rows = std::unique_ptr<MYSQL_RES, void (*)(MYSQL_RES*)>;

/// How long a statement for many rows may get. Servers take at least a megabyte by default.
inline constexpr std::size_t packet_bytes = std::size_t{512} << 10;

class MysqlSession final : public Session {
 public:
  explicit MysqlSession(std::shared_ptr<const Definition> definition);

  void configure() override;
  bool reset() override;
  std::int64_t execute(const std::string& sql) override;
  std::unique_ptr<Statement> prepare(const std::string& sql, const RowMeta& parameters,
                                     StatementOptions options) override;
  std::unique_ptr<Cursor> open(const std::string& sql, const Batch& parameters, QueryOptions options) override;
  Layout describe(const std::string& sql, const RowMeta& parameters) override;
  TableFacts table_facts(const std::string& table) override;
  std::unique_ptr<BulkLoader> bulk_loader(const std::string& table, const std::vector<std::string>& columns,
                                          const RowMeta& fields, const TableFacts& facts) override;
  void commit() override;
  void rollback() override;
  void cancel() noexcept override;
  void sever() noexcept override;

  MYSQL* handle() const { return handle_; }
  /// Throws the connection's error, if it has one.
  void check() const;
  [[noreturn]] void fail_with(unsigned code, const char* message) const;
  /// `several` lets the text hold several statements, which is otherwise up to the option allowMultiQueries.
  void send(std::string_view sql, bool several = false);
  /// The rows of the current result as they arrive, or null if it has none.
  Rows rows();
  /// Moves on to the next result. False if there is none.
  bool next_result();
  void skip_results();

  void append_literal(std::string& sql, ParameterColumn& column, std::size_t row);
  /// The pieces of split_at_marks with a row's values between them.
  void append_statement(std::string& sql, const std::vector<std::string>& pieces, std::vector<ParameterColumn>& values,
                        std::size_t row);
  std::vector<ResultColumn> result_columns(MYSQL_RES* result) const;
  /// Adds the values of the result's next row. False at its end.
  bool fetch(MYSQL_RES* result, ResultBuilder& rows) const;

 private:
  void apply_autocommit() override;
  std::vector<std::vector<std::string>> texts_of(const std::string& sql);

  std::shared_ptr<MYSQL> link_;
  MYSQL* handle_;
  unsigned long thread_;
  int socket_;
  std::optional<bool> several_;
  bool limited_ = false;  ///< The last query left its row limit behind.
  bool zero_dates_are_null_;
};

}
