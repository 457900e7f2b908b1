// Turns a query that would run for each of many rows into one that joins it laterally to arrays of their values.

#include "connection/definition.h"
#include "connection/sql_text.h"
#include "drivers/postgresql/session.h"
#include "drivers/postgresql/values.h"
#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar::database::postgresql {
namespace {

/// The planner's guess at the length of an array that it cannot see.
constexpr double guessed_rows = 10;
/// A round trip, in the planner's units.
constexpr double round_trip_cost = 50;

/// A single mark for a time takes its type from the query, so its array must be told that type.
std::optional<std::string> array_cast(Oid given, Oid inferred) {
  if (given != oid::unspecified) return "";
  if (inferred == oid::date) return "::date[]";
  if (inferred == oid::timestamp) return "::timestamp[]";
  return inferred == oid::timestamptz ? std::optional("::timestamptz[]") : std::nullopt;
}

std::string plan_of(PostgresqlSession& session, const std::string& sql, const Batch& sample, bool arrays) {
  const std::vector<Oid> types = parameter_types(sample.fields(), session.definition(), arrays);
  Parameters values(sample, session.zone());
  arrays ? values.set_arrays(1) : values.set_row(0);
  const Reply lines =
      session.checked(PQexecParams(session.handle(), numbered_marks("EXPLAIN VERBOSE " + sql).c_str(), values.count(),
                                   types.data(), values.values(), values.lengths(), values.formats(), 0));
  std::string plan;
  for (int line = 0; line < PQntuples(lines.get()); ++line) plan += PQgetvalue(lines.get(), line, 0);
  return plan;
}

/// From "Limit  (cost=0.29..8.30 rows=1 width=8)".
double total_cost(std::string_view plan) {
  plan.remove_prefix(plan.find("..", plan.find("(cost=")) + 2);
  return parse_double(plan.substr(0, plan.find(' '))).value_or(0);
}

/// Whether the plan names a function that may write, or give another value each time.
bool is_volatile(PostgresqlSession& session, const std::string& plan) {
  return session.execute(
             fmt::format("SELECT FROM pg_proc WHERE provolatile = 'v' AND strpos({}, quote_ident(proname) || '(') > 0",
                         session.definition().dialect.literal(plan))) > 0;
}

}

std::optional<std::string> PostgresqlSession::query_for_arrays(const std::string& sql, const Batch& sample,
                                                               std::size_t limit) {
  if (!definition().dialect.is_native_postgresql() || sample.fields().empty()) return {};
  const std::vector<Oid> types = parameter_types(sample.fields(), definition(), false);
  const Reply description = parse("", numbered_marks(sql), types);
  std::vector<std::string> pieces = split_at_marks(sql, Family::PostgreSql);
  std::vector<std::string> arrays;
  std::vector<std::string> names;
  for (std::size_t mark = 0; mark < types.size(); ++mark) {
    const auto cast = array_cast(types[mark], PQparamtype(description.get(), static_cast<int>(mark)));
    if (!cast) return {};
    arrays.push_back("(SELECT ?" + *cast + ")");
    names.push_back(fmt::format("samovar_{}", mark + 1));
  }
  // The operator ?, whose doubling has been undone, would now be taken for a mark.
  if (split_at_marks(join(pieces, " "), Family::PostgreSql).size() > 1) return {};
  // OFFSET keeps the planner from merging the query into the join, and so keeps the order of the rows.
  const auto limited = [&](const std::string& query) {
    return fmt::format("SELECT * FROM ({}\n) AS one LIMIT {} OFFSET 0", query,
                       limit > 0 ? std::to_string(limit) : "ALL");
  };
  const double plain_cost = total_cost(plan_of(*this, limited(join(pieces, "?")), sample, false));
  // A slow query gains nothing, and a batch of them would count as one towards the time-out.
  if (plain_cost > 20 * round_trip_cost) return {};
  for (std::size_t mark = 0; mark < names.size(); ++mark) pieces[mark] += " samovar_rows." + names[mark];
  std::string lateral = fmt::format(
      "SELECT found.*, samovar_row FROM unnest({}) WITH ORDINALITY AS samovar_rows({}, samovar_row), LATERAL ({}) "
      "found",
      join(arrays, ", "), join(names, ", "), limited(join(pieces, " ")));
  // Some plans need to know the values, as for LIKE or `? IS NULL OR`.
  const std::string plan = plan_of(*this, lateral, sample, true);
  if (total_cost(plan) / guessed_rows > 2 * plain_cost + round_trip_cost || is_volatile(*this, plan)) return {};
  return lateral;
}

}
