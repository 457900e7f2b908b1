#include "connection/sql_text.h"
#include "drivers/postgresql/session.h"
#include "drivers/postgresql/values.h"
#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar::database::postgresql {
namespace {

/// What both kinds of cursor share: a query under way, which is cancelled if its rows are not wanted.
class RunningQuery : public RowCursor {
 public:
  RunningQuery(PostgresqlSession& session, const PGresult* description, QueryOptions options)
      : RowCursor(options), session_(session), decoder_(description) {
    start(session, result_columns(description));
  }
  RunningQuery(const RunningQuery&) = delete;
  RunningQuery& operator=(const RunningQuery&) = delete;

  ~RunningQuery() override {
    if (PQtransactionStatus(session_.handle()) != PQTRANS_ACTIVE) return;
    try {
      if (session_.autocommit()) session_.cancel();
      session_.finish_replies();
    } catch (const Error&) {  // the cancellation, or a lost connection that the next use reports
    }
  }

 protected:
  PostgresqlSession& session() const { return session_; }
  const Decoder& decoder() const { return decoder_; }
  void skip_rest() override { session_.finish_replies(); }

 private:
  PostgresqlSession& session_;
  Decoder decoder_;
};

class SingleRowCursor : public RunningQuery {
 public:
  using RunningQuery::RunningQuery;

 private:
  bool fetch(ResultBuilder& rows) override {
    Reply reply(PQgetResult(session().handle()));
    if (PQresultStatus(reply.get()) == PGRES_SINGLE_TUPLE) {
      decoder().add_row(rows, reply.get(), 0);
      return true;
    }
    session().finish_replies();
    session().checked(reply.release());
    return false;
  }
};

/// Binary COPY spares the server the printing of values, and libpq a result for each row.
class CopyCursor : public RunningQuery {
 public:
  using RunningQuery::RunningQuery;

 private:
  static constexpr std::size_t header_size = 19;

  bool fetch(ResultBuilder& rows) override {
    char* data = nullptr;
    const int size = PQgetCopyData(session().handle(), &data, 0);
    const std::unique_ptr<char, void (*)(void*)> message(data, PQfreemem);
    const char* next = size > 0 ? data + std::exchange(to_skip_, 0) : nullptr;
    if (next == nullptr || read_big_endian<std::int16_t>(next) < 0) {
      session().finish_replies();
      session().check_sent(size > 0 ? 1 : 0);
      return false;
    }
    next += 2;
    for (std::size_t column = 0; column < rows.columns(); ++column) {
      const auto length = read_big_endian<std::int32_t>(next);
      next += 4;
      if (length < 0) {
        rows.add_null(column);
        continue;
      }
      decoder().add_binary(rows, column, {next, static_cast<std::size_t>(length)});
      next += length;
    }
    return true;
  }

  std::size_t to_skip_ = header_size;
};

/// The query, with the columns whose binary form is not known as the text that the server would send for them.
std::string for_binary_copy(const std::string& query, const PGresult* description) {
  const Decoder decoder(description);
  if (decoder.knows_binary()) return query;
  std::vector<std::string> names;
  std::vector<std::string> values;
  for (int column = 0; column < PQnfields(description); ++column) {
    const std::string& name = names.emplace_back(fmt::format("c{}", column));
    values.push_back(decoder.knows_binary(column) ? name : name + "::text");
  }
  return fmt::format("SELECT {} FROM ({}\n) AS named({})", join(values, ", "), query, join(names, ", "));
}

bool is_plain_query(const std::string& sql) {
  const std::string word = first_word(sql, Family::PostgreSql);
  return word == "select" || word == "values" || word == "table";
}

}

std::unique_ptr<Cursor> PostgresqlSession::open(const std::string& sql, const Batch& parameters, QueryOptions options) {
  std::string query = numbered_marks(sql);
  // libpq cannot ask for only some rows of a statement.
  if (options.limit > 0 && is_plain_query(sql)) {
    query = fmt::format("SELECT * FROM ({}\n) AS limited LIMIT {}", query, options.limit);
  }
  const Reply description = parse("", query, parameter_types(parameters.fields(), definition(), options.arrays));
  const bool is_native = definition().dialect.is_native_postgresql();
  if (is_native && parameters.fields().empty() && is_plain_query(sql) && PQnfields(description.get()) > 0) {
    auto cursor = std::make_unique<CopyCursor>(*this, description.get(), options);
    checked(PQexec(
        handle_, fmt::format("COPY ({}\n) TO STDOUT WITH BINARY", for_binary_copy(query, description.get())).c_str()));
    return cursor;
  }
  auto cursor = std::make_unique<SingleRowCursor>(*this, description.get(), options);
  Parameters values(parameters, zone());
  options.arrays ? values.set_arrays(parameters.rows()) : values.set_row(0);
  check_sent(PQsendQueryPrepared(handle_, "", values.count(), values.values(), values.lengths(), values.formats(),
                                 is_native && Decoder(description.get()).knows_binary() ? 1 : 0));
  PQsetSingleRowMode(handle_);
  return cursor;
}

}
