#include "keyed/technical_keys.h"

#include <mutex>
#include <numeric>

#include "connection/definition.h"
#include "samovar/error.h"
#include "samovar/execution.h"
#include "samovar/expr/combine.h"
#include "samovar/sdk/convert.h"

namespace samovar::database {
namespace {

/// Shared by all steps of a run that add to one table, since they do not see each other's rows.
struct LastKey {
  std::mutex mutex;
  std::optional<std::int64_t> value;
};

std::int64_t ask_integer(Connection& connection, const std::string& sql, const Conventions& conventions) {
  const Batch answer = connection.query(sql);
  const Value value = Converter(answer.fields()[0], Type::Integer, conventions).convert(answer.column(0).value(0));
  return value.is_null() ? 0 : value.integer();
}

}

void DimensionOptions::Key::declare(Options& options, Options::Key field_key, Options::Key column_key) {
  options.add("name", field, "The field.", field_key);
  options.add("lookup", column, "The column that holds it.", column_key);
}

void DimensionOptions::declare(Options& options, const Names& names) {
  declare_connection(options, connection, names.connection);
  options.add("schema", schema, "The table's schema.", names.schema);
  options.add("table", table, "The dimension's table.", names.table);
  options.add("commit", commit_size, "How many written rows make a transaction; 0 commits them at once.",
              "COMMIT_SIZE");
  options.add("fields/return/name", key_column, "The column of the technical key.", "TECHNICAL_KEY_FIELD");
  options.add("fields/return/creation_method", key_method, "Where new keys come from: tablemax, sequence or autoinc.",
              "TECHNICAL_KEY_CREATION");
  options.add("sequence", sequence, "The sequence that gives new keys, in the table's schema.", names.sequence);
}

TechnicalKeys::TechnicalKeys(const DimensionOptions& options, Connection& connection, Context& context)
    : options_(options), connection_(connection), context_(context) {
  if (options.key_column.empty()) fail(ErrorKind::Invalid, "the technical key has no name");
  if (options.key_method == "autoinc" && connection.dialect().has_auto_increment()) method_ = Method::Generated;
  if (options.key_method == "sequence" && connection.dialect().has_sequences()) method_ = Method::Sequence;
}

Change TechnicalKeys::insert(std::vector<Assignment> values, std::size_t field) const {
  if (!are_generated()) values.insert(values.begin(), {options_.key_column, field});
  return {Change::Kind::Insert, std::move(values), {}, are_generated()};
}

std::int64_t TechnicalKeys::unknown_key() const {
  const Family family = connection_.dialect().family;
  return are_generated() && (family == Family::MySql || family == Family::Sqlite) ? 1 : 0;
}

void TechnicalKeys::add_unknown_row(const Table& table, const std::string& version_column) const {
  const Family family = table.dialect().family;
  const std::string key = table.dialect().quote(options_.key_column);
  const std::string version = table.dialect().quote(version_column);
  // On SQLite, Kettle seeks the row under 1 but stores it under 0.
  const std::int64_t stored = family == Family::MySql ? unknown_key() : 0;
  const std::string count =
      fmt::format("SELECT COUNT(*) FROM {} WHERE {} IN ({}, {})", table.name(), key, unknown_key(), stored);
  if (ask_integer(connection_, count, context_.conventions()) > 0) return;
  const bool takes_key = !are_generated() || (family != Family::SqlServer && family != Family::Db2);
  connection_.execute(takes_key
                          ? fmt::format("INSERT INTO {} ({}, {}) VALUES ({}, 1)", table.name(), key, version, stored)
                          : fmt::format("INSERT INTO {} ({}) VALUES (1)", table.name(), version));
}

Column TechnicalKeys::reserve(const Table& table, std::size_t count) {
  const Dialect& dialect = table.dialect();
  if (method_ == Method::Sequence)
    return connection_.next_values(dialect.table(context_.expand(options_.schema), options_.sequence), count);
  const Definition& server = connection_.definition();
  const std::string maximum = fmt::format("SELECT MAX({}) FROM {}", dialect.quote(options_.key_column), table.name());
  const auto last = context_.execution().shared<LastKey>(
      fmt::format("DimensionLookup {} {} {} {}", server.host, server.port, server.database, maximum));
  const std::lock_guard lock(last->mutex);
  if (!last->value) last->value = ask_integer(connection_, maximum, context_.conventions());
  if (*last->value > INT64_MAX - 1 - static_cast<std::int64_t>(count))
    fail(ErrorKind::Failure, "{} has no technical keys left", table.name());
  ColumnBuilder keys(Type::Integer, count);
  std::iota(keys.cells<std::int64_t>().begin(), keys.cells<std::int64_t>().end(), *last->value + 1);
  *last->value += static_cast<std::int64_t>(count);
  return keys.finish();
}

void TechnicalKeys::use_up(const Plan& plan) {
  auto next = reserved_.begin();
  for (const RowPlan& row : plan.rows) {
    if (next != reserved_.end() && (row.changes & 1) != 0 && row.result == *next) ++next;
  }
  reserved_.erase(reserved_.begin(), next);
}

void TechnicalKeys::assign(Plan& plan, std::size_t field) {
  Selection positions(plan.rows.size(), no_row);
  std::uint32_t count = 0;
  for (std::size_t row = 0; row < positions.size(); ++row) {
    if (plan.rows[row].writes() && (plan.rows[row].changes & 1) != 0) positions[row] = count++;
  }
  if (count == 0 || are_generated()) return;
  if (count > reserved_.size()) {
    const Column more = reserve(plan.target->table(), count - reserved_.size());
    reserved_.insert(reserved_.end(), more.cells<std::int64_t>().begin(), more.cells<std::int64_t>().end());
  }
  ColumnBuilder keys(Type::Integer, count);
  std::copy_n(reserved_.begin(), count, keys.cells<std::int64_t>().begin());
  for (std::size_t row = 0; row < positions.size(); ++row) {
    if (positions[row] != no_row) plan.rows[row].result = reserved_[positions[row]];
  }
  std::vector<Column> columns = plan.values.columns();
  columns[field] = coalesce(gather(keys.finish(), positions), columns[field]);
  plan.values = {plan.values.layout(), std::move(columns), plan.values.rows()};
}

}
