#include "keyed/table.h"

#include <algorithm>
#include <initializer_list>

#include "samovar/sdk/strings.h"

namespace samovar::database {
namespace {

using Kind = ColumnShape::Kind;

/// Name, type, whether it is derived or compares in a way of its own, and whether it may be part of a unique value.
/// No row if such a constraint can be deferred, since it then matters where a transaction ends.
constexpr const char* postgresql_columns = R"(
SELECT attname::text, format_type(atttypid, -1),
  (attgenerated <> '' OR format_type(atttypid, atttypmod) LIKE '%,-%'
   OR attcollation IN (SELECT oid FROM pg_collation WHERE NOT collisdeterministic))::text,
  (relhassubclass OR EXISTS (
     SELECT FROM pg_index WHERE indrelid = attrelid AND (indisunique OR indisexclusion)
     AND (indexprs IS NOT NULL OR indpred IS NOT NULL OR EXISTS (
       SELECT FROM pg_attribute part WHERE part.attrelid = indrelid AND part.attnum = ANY (indkey)
       AND (part.attnum = a.attnum OR part.attgenerated <> '')))))::text
FROM pg_attribute a JOIN pg_class ON pg_class.oid = attrelid
WHERE attnum > 0 AND NOT attisdropped
  AND NOT EXISTS (SELECT FROM pg_constraint WHERE conrelid = attrelid AND condeferrable AND contype IN ('p', 'u', 'x'))
  AND attrelid = )";

std::string text_at(const Batch& rows, std::size_t column, std::size_t row) {
  return std::string(rows.column(column).cells<Text>()[row].view());
}

Kind kind_of(std::string_view sql_type, Kind text) {
  const std::string_view word = sql_type.substr(0, sql_type.find_first_of("( "));
  const auto is = [&](std::initializer_list<std::string_view> words) {
    return std::find(words.begin(), words.end(), word) != words.end() && !sql_type.ends_with(']');
  };
  if (is({"tinyint", "smallint", "mediumint", "int", "integer", "bigint", "numeric", "decimal"}))
    return Kind::ExactNumber;
  if (is({"text", "char", "varchar", "character", "bpchar"})) return text;
  if (is({"timestamp", "datetime"})) return Kind::Time;
  return is({"date"}) ? Kind::Day : Kind::Other;
}

std::vector<ColumnShape> ask_postgresql(Connection& connection, const std::string& table) {
  const Batch rows = connection.query(postgresql_columns + connection.dialect().literal(table) + "::regclass");
  std::vector<ColumnShape> columns;
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    const std::string type = text_at(rows, 1, row);
    const Kind kind = text_at(rows, 2, row) == "true" ? Kind::Other : kind_of(type, Kind::ExactText);
    columns.push_back({text_at(rows, 0, row), type, kind, false, text_at(rows, 3, row) == "true"});
  }
  return columns;
}

std::vector<ColumnShape> ask_mysql(Connection& connection, const std::string& table) {
  // Without strict mode, a value that does not fit is stored as another one.
  if (connection.execute("SELECT 1 FROM DUAL WHERE @@sql_mode LIKE '%STRICT%'") == 0) return {};
  const Batch rows = connection.query("SHOW COLUMNS FROM " + table);
  std::vector<ColumnShape> columns;
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    const std::string type = text_at(rows, 1, row);
    const std::string extra = text_at(rows, 5, row);
    const bool counter = extra == "auto_increment";
    columns.push_back({text_at(rows, 0, row), type,
                       extra.empty() || counter ? kind_of(type, Kind::CollatedText) : Kind::Other, counter});
  }
  return columns;
}

}

const ColumnShape* TableShape::find(std::string_view column) const {
  const auto is_it = [&](const ColumnShape& one) { return is_same_column(one.name, column); };
  if (std::count_if(columns.begin(), columns.end(), is_it) != 1) return nullptr;
  return &*std::find_if(columns.begin(), columns.end(), is_it);
}

const TableShape& Table::shape() {
  if (shape_) return *shape_;
  TableShape& shape = shape_.emplace();
  const bool postgresql = dialect().is_native_postgresql();
  if (!postgresql && dialect().driver != Driver::MySql) return shape;
  connection_.attempt([&] { shape.columns = (postgresql ? ask_postgresql : ask_mysql)(connection_, name_); });
  const TableFacts facts = connection_.table_facts(name_);
  shape.plain = facts.plain && facts.transactional && !shape.columns.empty();
  shape.repeatable = facts.repeatable;
  shape.defers = facts.defers;
  return shape;
}

std::string_view bare_name(std::string_view column) {
  const bool quoted = column.size() > 2 && column.front() == column.back() && (column[0] == '"' || column[0] == '`');
  return quoted ? column.substr(1, column.size() - 2) : column;
}

bool is_same_column(std::string_view a, std::string_view b) { return equals_ignoring_case(bare_name(a), bare_name(b)); }

}
