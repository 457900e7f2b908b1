#pragma once

#include <algorithm>

#include "keyed/target.h"
#include "samovar/error.h"
#include "samovar/sdk/strings.h"

/// The options that Insert / update, Update, Delete and Synchronize after merge share.
namespace samovar::database {

/// Kettle's injection keys for TableOptions.
struct TableNames {
  Options::Key connection = "CONNECTIONNAME", schema = "SCHEMA_NAME", table = "TABLE_NAME";
};

struct TableOptions {
  std::string connection;
  VarText schema;
  VarText table;
  VarText commit_size;

  void declare(Options& options, const TableNames& names = {}) {
    declare_connection(options, connection, names.connection);
    options.add("lookup/schema", schema, "The table's schema.", names.schema);
    options.add("lookup/table", table, "The table.", names.table);
    options.add("commit", commit_size, "How many written rows make a transaction; 0 commits them at once.",
                "COMMIT_SIZE");
  }
  std::int64_t commit(const Context& context) const { return context.expand_integer(commit_size, "commit size", 0); }
};

/// A key with the injection keys of Insert / update and Update.
struct UpdateKey : KeyOption {
  void declare(Options& options) {
    KeyOption::declare(options, {"KEY_STREAM", "KEY_LOOKUP", "KEY_CONDITION", "KEY_STREAM2"});
  }
};

struct ValueOption {
  std::string column;
  std::string field;
  bool update = true;

  void declare(Options& options, Options::Key column_key = "UPDATE_LOOKUP", Options::Key field_key = "UPDATE_STREAM") {
    options.add("name", column, "The column to write.", column_key);
    options.add("rename", field, "The field that it gets, if that has another name.", field_key);
  }
  void declare_update(Options& options, Options::Key key) {
    options.add("update", update, "Whether an existing row is compared and updated in this column.", key);
  }
};

/// The values of new rows, and those that existing rows are compared with and updated in.
struct BoundValues {
  std::vector<Assignment> inserted;
  std::vector<Assignment> updated;

  template <class Item>
  static BoundValues of(const std::vector<Item>& items, const RowMeta& fields) {
    BoundValues values;
    for (const ValueOption& item : items) {
      const auto is_it = [&](const Assignment& other) { return equals_ignoring_case(other.column, item.column); };
      if (std::any_of(values.inserted.begin(), values.inserted.end(), is_it)) {
        fail(ErrorKind::Invalid, "the column {} is written twice", quote(item.column));
      }
      values.inserted.push_back({item.column, fields.index_of(item.field.empty() ? item.column : item.field)});
      if (item.update) values.updated.push_back(values.inserted.back());
    }
    return values;
  }
};

/// The error of a row whose key must exist.
inline RowError missing_key(Target& target, const std::vector<Condition>& keys, const Batch& rows, std::size_t row) {
  // Kettle names the lookup's parameters, so a field that is sent twice gets a suffix.
  RowMeta sent;
  for (const Condition& key : keys) {
    for (const std::size_t field : key.fields) sent.add(rows.fields()[field]);
    if (key.comparison == Comparison::EqualOrBothNull) sent.add(rows.fields()[key.fields[0]]);
  }
  std::vector<std::string> names;
  for (const ValueMeta& field : sent) names.push_back(field.name);
  return {row, join(names, ", "), target.lookup().describe_miss(rows, row)};
}

}
