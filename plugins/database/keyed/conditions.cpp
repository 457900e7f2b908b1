#include "keyed/conditions.h"

#include <algorithm>
#include <array>

#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar::database {
namespace {

/// For most comparisons the first spelling is the SQL.
constexpr auto comparisons = std::to_array<Choice<Comparison>>({{"=", Comparison::Equal},
                                                                {"= ~NULL", Comparison::EqualOrBothNull},
                                                                {"<>", Comparison::Unequal},
                                                                {"!=", Comparison::Unequal},
                                                                {"<", Comparison::Less},
                                                                {"<=", Comparison::AtMost},
                                                                {">", Comparison::Greater},
                                                                {">=", Comparison::AtLeast},
                                                                {"LIKE", Comparison::Like},
                                                                {"NOT LIKE", Comparison::NotLike},
                                                                {"ILIKE", Comparison::LikeIgnoringCase},
                                                                {"BETWEEN", Comparison::Between},
                                                                {"IS NULL", Comparison::IsNull},
                                                                {"IS NOT NULL", Comparison::IsNotNull}});

std::string condition_sql(const Dialect& dialect, const Condition& condition, const Marker& mark) {
  const std::string column = dialect.quote(condition.column);
  std::vector<std::string> marks;
  for (const std::size_t field : condition.fields) marks.push_back(mark({condition.column, field}));
  if (condition.comparison == Comparison::AtMostOrNull)
    return fmt::format("({0} IS NULL OR {0} <= {1})", column, marks[0]);
  if (condition.comparison == Comparison::EqualOrBothNull) {
    const bool needs_type = dialect.family == Family::PostgreSql || dialect.family == Family::Db2;
    return fmt::format("(({0} IS NULL AND {1} IS NULL) OR {0} = {2})", column,
                       needs_type ? "CAST(" + marks[0] + " AS VARCHAR(256))" : marks[0],
                       mark({condition.column, condition.fields[0]}));
  }
  const auto* choice = std::find_if(comparisons.begin(), comparisons.end(),
                                    [&](const auto& one) { return one.value == condition.comparison; });
  return fmt::format("{} {} {}", column, choice->code, join(marks, " AND "));
}

}

void KeyOption::declare(Options& options, const KeyNames& names) {
  options.add("field", column, "The table's column.", names.column);
  options.choice("condition", comparison, comparisons, "How the column compares with the field.", names.comparison);
  options.add("name", field, "The field to compare with.", names.field);
  options.add("name2", second_field, "The field with the upper bound of BETWEEN.", names.second_field);
}

Condition KeyOption::bind(const RowMeta& fields) const {
  Condition condition{column, comparison, {}};
  if (comparison == Comparison::IsNull || comparison == Comparison::IsNotNull) return condition;
  condition.fields.push_back(fields.index_of(field));
  if (comparison == Comparison::Between) condition.fields.push_back(fields.index_of(second_field));
  return condition;
}

void require_keys(std::size_t count) {
  if (count == 0) fail(ErrorKind::Invalid, "there is no key to find rows by");
}

std::vector<std::size_t> fields_of(const std::vector<Condition>& conditions) {
  std::vector<std::size_t> fields;
  for (const Condition& one : conditions) fields.insert(fields.end(), one.fields.begin(), one.fields.end());
  return fields;
}

std::vector<std::size_t> fields_of(const std::vector<Assignment>& assignments) {
  std::vector<std::size_t> fields(assignments.size());
  std::transform(assignments.begin(), assignments.end(), fields.begin(), std::mem_fn(&Assignment::field));
  return fields;
}

std::vector<std::string> columns_of(const std::vector<Assignment>& assignments) {
  std::vector<std::string> columns(assignments.size());
  std::transform(assignments.begin(), assignments.end(), columns.begin(), std::mem_fn(&Assignment::column));
  return columns;
}

Marker question_marks(std::vector<std::size_t>& fields) {
  return [&fields](const Assignment& value) {
    fields.push_back(value.field);
    return std::string("?");
  };
}

std::string where_sql(const Dialect& dialect, const std::vector<Condition>& conditions, const Marker& mark) {
  std::string sql;
  for (const Condition& one : conditions)
    sql += (sql.empty() ? " WHERE " : " AND ") + condition_sql(dialect, one, mark);
  return sql;
}

std::string set_sql(const Dialect& dialect, const std::vector<Assignment>& assignments, const Marker& mark) {
  std::string sql;
  for (const Assignment& one : assignments)
    sql += (sql.empty() ? " SET " : ", ") + dialect.quote(one.column) + " = " + mark(one);
  return sql;
}

std::string columns_sql(const Dialect& dialect, const std::vector<std::string>& columns) {
  std::string sql;
  for (const std::string& column : columns) sql += (sql.empty() ? "" : ", ") + dialect.quote(column);
  return sql.empty() ? "1" : sql;
}

}
