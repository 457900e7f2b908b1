#include "samovar/sdk/entry.h"
#include "samovar/sdk/result_texts.h"
#include "steps/common.h"

namespace samovar::database {
namespace {

struct ListedTable {
  VarText name;
  VarText schema;

  void declare(Options& options) {
    options.add("name", name, "The table.");
    options.add("schemaname", schema, "Its schema.");
  }
};

struct TruncateTablesSettings {
  std::string connection;
  bool from_rows = false;
  std::vector<ListedTable> tables;

  void declare(Options& options) {
    declare_connection(options, connection, {});
    options.add("arg_from_previous", from_rows, "Takes table and schema from the first two fields of each result row.");
    options.list("fields/field", tables, "The tables, otherwise.");
  }
};

class TruncateTables : public JobEntry<TruncateTablesSettings> {
 public:
  static constexpr EntryTraits traits{.title = "Truncate tables",
                                      .summary = "Empties tables, up to the first that fails."};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    Connection connection(context(), settings().connection);
    const Dialect& dialect = connection.dialect();
    result.counters.deleted = 0;
    const auto truncate = [&](std::string_view schema, std::string_view name) {
      if (name.empty()) return context().log().warning("a table without a name is skipped");
      connection.open();
      const std::string table = dialect.table(schema, name);
      schema.empty() ? void(connection.execute(dialect.truncate_sql(table))) : truncate_table(connection, table);
      ++result.counters.deleted;
    };
    if (settings().from_rows) {
      for (const auto& row : result_texts(result, context().conventions(), 2, "a table and its schema")) {
        truncate(row[1].empty() ? "" : dialect.checked_name(row[1]),
                 row[0].empty() ? "" : dialect.checked_name(row[0]));
      }
    } else {
      for (const ListedTable& table : settings().tables)
        truncate(context().expand(table.schema), context().expand(table.name));
    }
    result.success = true;
    result.counters.errors = 0;
  }
};

}
}

SAMOVAR_ENTRY("TRUNCATE_TABLES", samovar::database::TruncateTables);
