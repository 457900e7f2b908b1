#include "keyed/statements.h"

#include <algorithm>

#include "connection/definition.h"
#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar::database {
namespace {

BoundStatement prepare(const Table& table, const std::string& sql, Projection parameters, StatementOptions options) {
  auto statement = table.connection().prepare(sql, parameters.fields(), options);
  return {std::move(statement), std::move(parameters)};
}

/// PostgreSQL's way to pass a batch: an array for each mark, unnested side by side.
class Arrays {
 public:
  Arrays(Table& table, const RowMeta& fields) : table_(table), fields_(fields) {}

  Marker marker() {
    return [this](const Assignment& value) {
      indexes_.push_back(value.field);
      // The subquery hides the array's size, so that the plan is the one for a few rows: by index, and not compiled.
      arrays_.push_back("(SELECT ?" + cast(value) + ")");
      return names_.emplace_back(fmt::format("samovar_{}", indexes_.size()));
    };
  }

  std::string from_sql() const {
    return fmt::format("unnest({}) WITH ORDINALITY AS samovar_rows({}, samovar_row)", join(arrays_, ", "),
                       join(names_, ", "));
  }

  std::optional<BoundStatement> statement(const std::string& sql) const {
    if (!typed_ || indexes_.empty()) return {};
    return prepare(table_, sql, {fields_, indexes_}, {.arrays = true});
  }

 private:
  /// A single mark without a type takes that of its column, so its array must too.
  std::string cast(const Assignment& value) {
    const Type type = fields_[value.field].type;
    const bool loose =
        table_.connection().definition().option_is("stringtype", "unspecified") &&
        (type == Type::String || type == Type::None || (type == Type::Boolean && !table_.dialect().supports_boolean));
    if (!loose && !is_temporal(type) && type != Type::InternetAddress) return {};
    using Kind = ColumnShape::Kind;
    const ColumnShape* column = table_.shape().find(value.column);
    const Kind kind = column != nullptr ? column->kind : Kind::Other;
    if (is_temporal(type) && (kind == Kind::Day || kind == Kind::Time)) return "::" + column->sql_type + "[]";
    typed_ = typed_ && loose && kind == Kind::ExactText;
    return {};
  }

  Table& table_;
  const RowMeta& fields_;
  std::vector<std::size_t> indexes_;
  std::vector<std::string> arrays_;
  std::vector<std::string> names_;
  bool typed_ = true;
};

/// Whether one row's new value may be refused for another row's old one.
bool may_collide(const TableShape& shape, const Change& change) {
  return std::any_of(change.values.begin(), change.values.end(), [&](const Assignment& value) {
    const auto keeps = [&](const Condition& key) {
      return is_equality(key.comparison) && is_same_column(key.column, value.column) && key.fields[0] == value.field;
    };
    const ColumnShape* column = shape.find(value.column);
    return (column == nullptr || column->unique) && std::none_of(change.keys.begin(), change.keys.end(), keeps);
  });
}

std::optional<BoundStatement> prepare_for_batches(Table& table, const RowMeta& fields, const Select& select) {
  if (!table.dialect().is_native_postgresql()) return {};
  Arrays arrays(table, fields);
  const std::string for_one = select_sql(table, select, arrays.marker());
  return arrays.statement(fmt::format("SELECT found.*, samovar_row FROM {}, LATERAL ({}\nLIMIT {}) found",
                                      arrays.from_sql(), for_one, select.row_limit()));
}

std::optional<BoundStatement> prepare_for_batches(Table& table, const RowMeta& fields, const Change& change) {
  if (!table.dialect().is_native_postgresql() || change.kind == Change::Kind::Insert ||
      may_collide(table.shape(), change))
    return {};
  Arrays arrays(table, fields);
  const std::string head =
      change.kind == Change::Kind::Delete
          ? "DELETE FROM " + table.name() + " USING "
          : "UPDATE " + table.name() + set_sql(table.dialect(), change.values, arrays.marker()) + " FROM ";
  const std::string where = where_sql(table.dialect(), change.keys, arrays.marker());
  return arrays.statement(head + arrays.from_sql() + where);
}

/// An empty text may be sent as null.
bool may_have_null(const Column& column) {
  if (column.validity() != nullptr || column.type() != Type::String) return column.validity() != nullptr;
  const auto cells = column.cells<Text>();
  return std::any_of(cells.begin(), cells.end(), [](const Text& text) { return text.empty(); });
}

}

std::string select_sql(const Table& table, const Select& select, const Marker& mark) {
  return "SELECT " + columns_sql(table.dialect(), select.columns) + " FROM " + table.name() +
         where_sql(table.dialect(), select.keys, mark) +
         (select.order_by.empty() ? "" : " ORDER BY " + select.order_by);
}

BoundStatement prepare_for_rows(const Table& table, const RowMeta& fields, const Select& select) {
  std::vector<std::size_t> marked;
  const std::string sql = select_sql(table, select, question_marks(marked));
  return prepare(table, sql, {fields, marked}, {.row_limit = select.row_limit()});
}

BoundStatement prepare_for_rows(const Table& table, const RowMeta& fields, const Change& change) {
  if (change.kind == Change::Kind::Insert) {
    return prepare(table, table.connection().insert_sql(table.name(), columns_of(change.values)),
                   {fields, fields_of(change.values)}, {.return_keys = change.returns_key});
  }
  std::vector<std::size_t> marked;
  std::string sql = (change.kind == Change::Kind::Update ? "UPDATE " : "DELETE FROM ") + table.name();
  sql += set_sql(table.dialect(), change.values, question_marks(marked));
  sql += where_sql(table.dialect(), change.keys, question_marks(marked));
  return prepare(table, sql, {fields, marked}, {});
}

BatchStatement::BatchStatement(Table& table, Layout fields, Select select) : keys_(select.keys) {
  prepare_ = [&table, fields = std::move(fields),
              select = std::move(select)](const std::vector<Condition>& keys) mutable {
    select.keys = keys;
    return prepare_for_batches(table, *fields, select);
  };
}

BatchStatement::BatchStatement(Table& table, Layout fields, Change change) : keys_(change.keys) {
  prepare_ = [&table, fields = std::move(fields),
              change = std::move(change)](const std::vector<Condition>& keys) mutable {
    change.keys = keys;
    return prepare_for_batches(table, *fields, change);
  };
}

/// An index serves only the first of several conditions that allow for null, so they are plain where no null is sought.
const BoundStatement* BatchStatement::for_rows(const Batch& rows) {
  constexpr std::size_t most_forms = 64;
  std::vector<Condition> keys = keys_;
  std::vector<Comparison> form;
  for (Condition& key : keys) {
    if (key.comparison == Comparison::EqualOrBothNull && !may_have_null(rows.column(key.fields[0]))) {
      key.comparison = Comparison::Equal;
    }
    form.push_back(key.comparison);
  }
  if (forms_.size() > most_forms) forms_.clear();
  auto found = forms_.find(form);
  if (found == forms_.end()) found = forms_.emplace(std::move(form), prepare_(keys)).first;
  return found->second ? &*found->second : nullptr;
}

}
