#include "connection/sql_text.h"
#include "drivers/postgresql/session.h"
#include "drivers/postgresql/values.h"
#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar::database::postgresql {
namespace {

/// How many executions are sent before their replies are read, which libpq holds meanwhile.
constexpr std::size_t longest_pipeline = 1000;

/// The commands around each execution that keep a refusal from touching the others.
struct Fence {
  const char* before;
  const char* after;
  const char* undo;
};
constexpr Fence savepoint_fence{"SAVEPOINT samovar", "RELEASE samovar", "ROLLBACK TO samovar; RELEASE samovar"};
constexpr Fence transaction_fence{"BEGIN", "COMMIT", "ROLLBACK"};

class PipelinedStatement : public Statement {
 public:
  PipelinedStatement(PostgresqlSession& session, const std::string& sql, const RowMeta& fields,
                     StatementOptions options)
      : session_(session),
        sql_(numbered_marks(sql) + (options.return_keys ? "\nRETURNING *" : "")),
        types_(parameter_types(fields, session.definition(), options.arrays)),
        options_(options),
        pipelines_(is_data_statement(sql, Family::PostgreSql) && session.definition().dialect.is_native_postgresql()) {}
  PipelinedStatement(const PipelinedStatement&) = delete;
  PipelinedStatement& operator=(const PipelinedStatement&) = delete;

  ~PipelinedStatement() override {
    if (decoder_) session_.retire_statement(name_);
  }

  Outcome run(const Batch& parameters) override {
    Outcome outcome;
    if (parameters.empty() && !options_.arrays) return outcome;
    parse();
    Parameters values(parameters, session_.zone());
    const std::size_t runs = options_.arrays ? 1 : parameters.rows();
    if (options_.arrays) values.set_arrays(parameters.rows());
    if (options_.arrays) session_.age_plans(parameters.rows());
    while (outcome.counts.size() < runs) {
      const std::size_t count = std::min(runs - outcome.counts.size(), pipelines_ ? longest_pipeline : 1);
      if (const auto refusal = exchange(values, count, nullptr, outcome)) {
        collect(outcome);
        throw Error(ErrorKind::Data, *refusal);
      }
    }
    collect(outcome);
    return outcome;
  }

  Outcome run_each(const Batch& parameters, OnRefusal on_refusal) override {
    if (options_.arrays) fail(ErrorKind::Failure, "a statement on arrays cannot run for each row");
    Outcome outcome;
    Parameters values(parameters, session_.zone());
    const Fence* fence = session_.autocommit() ? &transaction_fence : &savepoint_fence;
    if (session_.autocommit() && !pipelines_) fence = nullptr;
    // What follows a refusal is sent again, so the pipeline is kept short where refusals are many.
    for (std::size_t length = 16; outcome.counts.size() < parameters.rows(); length *= 2) {
      length = std::min({length, pipelines_ ? longest_pipeline : 1, parameters.rows() - outcome.counts.size()});
      auto refusal = try_parse();
      if (!refusal) refusal = exchange(values, length, fence, outcome);
      if (!refusal) continue;
      if (fence != nullptr && PQtransactionStatus(session_.handle()) == PQTRANS_INERROR) session_.execute(fence->undo);
      outcome.refused.add(outcome.counts.size(), "", *refusal);
      outcome.counts.push_back(0);
      if (options_.return_keys) outcome.keys.emplace_back();
      if (on_refusal == OnRefusal::Stop) break;
      length = 2;
    }
    collect(outcome);
    return outcome;
  }

 private:
  void parse() {
    if (decoder_) return;
    name_ = session_.new_statement_name();
    const Reply description = session_.parse(name_, sql_, types_);
    decoder_.emplace(description.get());
    if (PQnfields(description.get()) > 0 && !options_.return_keys) {
      rows_.emplace(session_, result_columns(description.get()));
      binary_ = decoder_->knows_binary();
    }
  }

  std::optional<std::string> try_parse() {
    if (decoder_) return {};
    const auto work = [this] { parse(); };
    return session_.refusal_aborts() ? under_savepoint(session_, work) : refusal_of(work);
  }

  void collect(Outcome& outcome) {
    if (rows_) outcome.rows = rows_->finish();
  }

  void send_command(const char* sql) {
    session_.check_sent(PQsendQueryParams(session_.handle(), sql, 0, nullptr, nullptr, nullptr, nullptr, 0));
  }

  /// Runs the next `count` executions in one round trip, up to the first refusal.
  std::optional<std::string> exchange(Parameters& values, std::size_t count, const Fence* fence, Outcome& outcome) {
    PGconn* handle = session_.handle();
    std::vector<std::string> owed = session_.take_owed();
    session_.check_sent(PQenterPipelineMode(handle));
    // libpq leaves the first command of a pipeline in the single-row mode of the one before, so it has no rows.
    if (owed.empty()) owed.emplace_back();
    for (const std::string& command : owed) send_command(command.c_str());
    for (std::size_t sent = 0; sent < count; ++sent) {
      if (!options_.arrays) values.set_row(outcome.counts.size() + sent);
      if (fence != nullptr) send_command(fence->before);
      session_.check_sent(PQsendQueryPrepared(handle, name_.c_str(), values.count(), values.values(), values.lengths(),
                                              values.formats(), binary_ ? 1 : 0));
      if (fence != nullptr) send_command(fence->after);
    }
    session_.check_sent(PQpipelineSync(handle));

    std::vector<Reply> replies;
    for (; !owed.empty(); owed.pop_back()) receive();
    while (replies.size() < count) {
      if (fence != nullptr) receive();
      replies.push_back(receive());
      if (fence != nullptr) receive();
      if (failure_) replies.back().reset();
    }
    // Without a transaction, a deferred constraint is checked here.
    for (Reply last = receive(); PQresultStatus(last.get()) != PGRES_PIPELINE_SYNC; last = receive()) {
      replies.back().reset();
    }
    PQexitPipelineMode(handle);
    Reply failure = std::move(failure_);
    for (const Reply& reply : replies) {
      if (reply) take(reply.get(), outcome);
    }
    return failure ? refusal_of([&] { session_.checked(failure.release()); }) : std::nullopt;
  }

  /// The reply to the next command. The first failure is kept instead.
  Reply receive() {
    Reply reply(PQgetResult(session_.handle()));
    if (!reply) reply.reset(PQgetResult(session_.handle()));  // Null stands between the replies to two commands.
    if (!reply || PQstatus(session_.handle()) != CONNECTION_OK) {
      session_.checked(failure_ ? failure_.release() : reply.release());
      session_.checked(nullptr);
    }
    if (PQresultStatus(reply.get()) == PGRES_FATAL_ERROR && !failure_) failure_ = std::move(reply);
    return reply;
  }

  void take(PGresult* reply, Outcome& outcome) {
    std::int64_t count = count_of(reply);
    if (options_.return_keys) outcome.keys.push_back(count > 0 ? parse_integer(PQgetvalue(reply, 0, 0)) : std::nullopt);
    if (rows_) {
      count = PQntuples(reply);
      if (options_.row_limit > 0) count = std::min(count, static_cast<std::int64_t>(options_.row_limit));
      for (int row = 0; row < count; ++row, rows_->end_row()) decoder_->add_row(*rows_, reply, row);
    }
    outcome.counts.push_back(count);
  }

  PostgresqlSession& session_;
  std::string sql_;
  std::vector<Oid> types_;
  StatementOptions options_;
  bool pipelines_;
  std::string name_;
  std::optional<Decoder> decoder_;  ///< Set once the server has the statement.
  std::optional<ResultBuilder> rows_;
  bool binary_ = false;
  Reply failure_;
};

}

std::unique_ptr<Statement> PostgresqlSession::prepare(const std::string& sql, const RowMeta& parameters,
                                                      StatementOptions options) {
  return std::make_unique<PipelinedStatement>(*this, sql, parameters, options);
}

}
