#include "connection/sql_text.h"
#include "drivers/mysql/session.h"
#include "samovar/error.h"
#include "samovar/sdk/gather.h"
#include "samovar/sdk/strings.h"

namespace samovar::database::mysql {
namespace {

class MysqlCursor : public RowCursor {
 public:
  /// The query has been sent.
  MysqlCursor(MysqlSession& session, QueryOptions options)
      : RowCursor(options), session_(session), rows_(session.rows()) {
    if (!rows_) session.skip_results();
    start(session, session.result_columns(rows_.get()));
  }
  MysqlCursor(const MysqlCursor&) = delete;
  MysqlCursor& operator=(const MysqlCursor&) = delete;

  /// Freeing a result reads all its rows.
  ~MysqlCursor() override {
    if (rows_ && session_.autocommit()) session_.cancel();
  }

 private:
  bool fetch(ResultBuilder& rows) override {
    if (session_.fetch(rows_.get(), rows)) return true;
    skip_rest();
    return false;
  }
  void skip_rest() override {
    rows_.reset();
    session_.skip_results();
  }

  MysqlSession& session_;
  Rows rows_;
};

/// Sends many executions as one text. The server stops at the first that it refuses, and undoes only that one.
class MysqlStatement : public Statement {
 public:
  MysqlStatement(MysqlSession& session, const std::string& sql, StatementOptions options)
      : session_(session),
        pieces_(split_at_marks(sql, Family::MySql)),
        options_(options),
        joins_(is_data_statement(sql, Family::MySql) &&
               split_script(sql, Family::MySql, DollarQuotes::Ignore).size() == 1) {}

  Outcome run(const Batch& parameters) override {
    Outcome outcome = run_each(parameters, OnRefusal::Stop);
    outcome.refused.throw_first();
    return outcome;
  }

  Outcome run_each(const Batch& parameters, OnRefusal on_refusal) override {
    std::vector<ParameterColumn> values = ParameterColumn::all(parameters, session_.zone());
    Outcome outcome;
    for (std::size_t length = 16; outcome.counts.size() < parameters.rows(); length *= 2) {
      length = joins_ ? std::min(length, parameters.rows() - outcome.counts.size()) : 1;
      const auto refusal = refusal_of([&] { exchange(values, length, outcome); });
      if (!refusal) continue;
      outcome.refused.add(outcome.counts.size(), "", *refusal);
      outcome.counts.push_back(0);
      if (options_.return_keys) outcome.keys.emplace_back();
      if (on_refusal == OnRefusal::Stop) break;
      length = 2;
    }
    if (rows_) outcome.rows = rows_->finish();
    return outcome;
  }

 private:
  void exchange(std::vector<ParameterColumn>& values, std::size_t most, Outcome& outcome) {
    std::string sql;
    std::size_t count = 0;
    for (; count < most && sql.size() < packet_bytes; ++count) {
      if (count > 0) sql += "\n;";
      session_.append_statement(sql, pieces_, values, outcome.counts.size() + count);
    }
    session_.send(sql, joins_);
    for (; count > 1; --count) {
      record(take(), outcome);
      session_.next_result();
    }
    const Taken last = take();
    session_.skip_results();
    record(last, outcome);
  }

  struct Taken {
    std::int64_t count;
    std::int64_t key;
  };

  Taken take() {
    const Rows result = session_.rows();
    if (!result) {
      return {static_cast<std::int64_t>(mysql_affected_rows(session_.handle())),
              static_cast<std::int64_t>(mysql_insert_id(session_.handle()))};
    }
    // A column of literals has the type of this row's values, so the first result decides for all.
    if (!rows_) rows_.emplace(session_, session_.result_columns(result.get()));
    if (mysql_num_fields(result.get()) != rows_->columns()) fail(ErrorKind::Failure, "the statement's columns changed");
    std::size_t count = 0;
    try {
      for (; (count == 0 || count != options_.row_limit) && session_.fetch(result.get(), *rows_); ++count)
        rows_->end_row();
    } catch (const Error& error) {
      throw Error(count > 0 && error.kind() == ErrorKind::Data ? ErrorKind::Failure : error.kind(), error.cause());
    }
    return {static_cast<std::int64_t>(count), 0};
  }

  void record(Taken taken, Outcome& outcome) const {
    outcome.counts.push_back(taken.count);
    if (options_.return_keys) outcome.keys.push_back(taken.key != 0 ? std::optional(taken.key) : std::nullopt);
  }

  MysqlSession& session_;
  std::vector<std::string> pieces_;
  StatementOptions options_;
  bool joins_;
  std::optional<ResultBuilder> rows_;
};

class MultiRowInsert : public BulkLoader {
 public:
  MultiRowInsert(MysqlSession& session, std::string head, std::optional<std::size_t> key_column)
      : session_(session), head_(std::move(head)), key_column_(key_column) {}

  bool load(const Batch& rows) override {
    // Rows that mix given and generated keys would reserve more keys than they use.
    if (key_column_ && rows.column(*key_column_).validity() != nullptr) return false;
    std::vector<ParameterColumn> values = ParameterColumn::all(rows, session_.zone());
    for (std::size_t row = 0; row < rows.rows();) {
      for (sql_ = head_; row < rows.rows() && sql_.size() < head_.size() + packet_bytes; ++row) {
        sql_ += '(';
        for (ParameterColumn& column : values) {
          session_.append_literal(sql_, column, row);
          sql_ += ',';
        }
        sql_.back() = ')';
        sql_ += ',';
      }
      sql_.pop_back();
      session_.send(sql_, true);
    }
    return true;
  }

 private:
  MysqlSession& session_;
  std::string head_;
  std::optional<std::size_t> key_column_;
  std::string sql_;
};

}

std::unique_ptr<Statement> MysqlSession::prepare(const std::string& sql, const RowMeta& /*parameters*/,
                                                 StatementOptions options) {
  return std::make_unique<MysqlStatement>(*this, sql, options);
}

std::unique_ptr<Cursor> MysqlSession::open(const std::string& sql, const Batch& parameters, QueryOptions options) {
  std::vector<ParameterColumn> values = ParameterColumn::all(parameters, zone());
  std::string query;
  append_statement(query, split_at_marks(sql, Family::MySql), values, 0);
  if (options.limit > 0) execute(fmt::format("SET sql_select_limit = {}", options.limit));
  send(query);
  limited_ = options.limit > 0;
  return std::make_unique<MysqlCursor>(*this, options);
}

std::unique_ptr<BulkLoader> MysqlSession::bulk_loader(const std::string& table, const std::vector<std::string>& columns,
                                                      const RowMeta& /*fields*/, const TableFacts& facts) {
  // Without strict mode or transactions, later rows of one INSERT get warnings for what the first is refused.
  if (!facts.transactional || columns.empty() || execute("SELECT 1 FROM DUAL WHERE @@sql_mode LIKE '%STRICT%'") == 0) {
    return {};
  }
  std::optional<std::size_t> key_column;
  for (const auto& column : texts_of("SHOW COLUMNS FROM " + table + " WHERE Extra LIKE '%auto_increment%'")) {
    const auto is_it = [&](const std::string& name) {
      return equals_ignoring_case(name, column[0]) || equals_ignoring_case(name, '`' + column[0] + '`');
    };
    const auto found = std::find_if(columns.begin(), columns.end(), is_it);
    if (found != columns.end()) key_column = found - columns.begin();
  }
  return std::make_unique<MultiRowInsert>(*this, fmt::format("INSERT INTO {} ({}) VALUES ", table, join(columns, ", ")),
                                          key_column);
}

}
