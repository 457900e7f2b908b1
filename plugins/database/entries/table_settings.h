#pragma once

#include "connection/connection.h"
#include "samovar/sdk/entry.h"

namespace samovar::database {

/// The options of an entry that looks at one table.
struct TableSettings {
  std::string connection;
  VarText schema;
  VarText table;

  void declare(Options& options) {
    declare_connection(options, connection, {});
    options.add("schemaname", schema, "The table's schema.");
    options.add("tablename", table, "The table.");
  }

  std::string quoted_table(const Context& context, const Dialect& dialect) const {
    if (context.expand(table).empty()) fail(ErrorKind::Invalid, "no table is named");
    return dialect.table(context.expand(schema), context.expand(table));
  }
};

}
