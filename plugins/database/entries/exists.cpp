#include "entries/table_settings.h"

// Table exists and Columns exist.
namespace samovar::database {
namespace {

class TableExistsEntry : public JobEntry<TableSettings> {
 public:
  static constexpr EntryTraits traits{.title = "Table exists",
                                      .summary = "True if a query would find the table or view."};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    Connection connection(context(), settings().connection);
    result.success =
        connection.accepts(Dialect::probe_sql(settings().quoted_table(context(), connection.dialect()), "1"));
  }
};

struct ColumnsExistSettings : TableSettings {
  std::vector<VarText> columns;

  void declare(Options& options) {
    TableSettings::declare(options);
    options.list("fields/field", "name", columns, "The columns.");
  }
};

class ColumnsExist : public JobEntry<ColumnsExistSettings> {
 public:
  static constexpr EntryTraits traits{.title = "Columns exist in a table",
                                      .summary = "True if a query would find every listed column."};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    Connection connection(context(), settings().connection);
    const std::string table = settings().quoted_table(context(), connection.dialect());
    result.success = true;
    result.counters.written = 0;
    for (const VarText& column : settings().columns) {
      const std::string name = context().expand(column);
      const bool exists = connection.accepts(connection.dialect().column_probe_sql(table, name));
      if (!exists) context().log().print(LogLevel::Error, "there is no column {} in {}", quote(name), table);
      result.counters.written += exists ? 1 : 0;
      result.success = result.success && exists;
    }
    result.counters.errors = result.success ? 0 : 1;
  }
};

}
}

SAMOVAR_ENTRY("TABLE_EXISTS", samovar::database::TableExistsEntry);
SAMOVAR_ENTRY("COLUMNS_EXIST", samovar::database::ColumnsExist);
