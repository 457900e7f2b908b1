#include "samovar/sdk/convert.h"
#include "steps/common.h"

// Table exists and Column exists.
namespace samovar::database {
namespace {

struct TableExistsSettings {
  std::string connection;
  VarText schema;
  std::string table_field;
  std::string result;

  void declare(Options& options) {
    declare_connection(options, connection, {});
    options.add("schemaname", schema, "The table's schema.");
    options.add("tablenamefield", table_field, "The field with the table's name.");
    options.add("resultfieldname", result, "The name of the new Boolean field.");
  }
};

struct ColumnExistsSettings : TableExistsSettings {
  VarText table;
  bool table_in_field = false;
  std::string column_field;

  void declare(Options& options) {
    TableExistsSettings::declare(options);
    options.add("istablenameInfield", table_in_field, "Each row names its table.");
    options.add("tablename", table, "The table, otherwise.");
    options.add("columnnamefield", column_field, "The field with the column's name.");
  }
};

template <class StepSettings>
class ExistenceTest : public ConnectedStep<StepSettings, RowStep> {
 public:
  using ConnectedStep<StepSettings, RowStep>::ConnectedStep;

  void process(Row row, Output& output) override {
    bool exists = false;
    // What is not a name is not there.
    this->connection().probe([&] { exists = this->connection().accepts(query(row)); });
    row.emplace_back(exists);
    output.put_row(row);
  }

 protected:
  virtual std::string query(const Row& row) const = 0;

  RowMeta bind_names(const RowMeta& input, const std::vector<std::string>& fields) {
    for (const std::size_t index : input.indexes_of(fields))
      names_.emplace_back(index, Formatter(input[index], this->conventions()));
    RowMeta output = input;
    output.add({.name = this->context().expand({this->settings().result}), .type = Type::Boolean});
    return output;
  }

  /// The row's value of the nth field given to `bind_names`.
  std::string name(const Row& row, std::size_t nth) const {
    return std::string(this->dialect().checked_name(names_[nth].second.format(row[names_[nth].first])));
  }
  std::string table(const std::string& name) const {
    return this->dialect().table(this->context().expand(this->settings().schema), name);
  }

 private:
  std::vector<std::pair<std::size_t, Formatter>> names_;
};

class TableExists : public ExistenceTest<TableExistsSettings> {
 public:
  static constexpr StepTraits traits{.title = "Table exists",
                                     .summary = "Tells whether a query would find a table or view.",
                                     .error_code = "TableExistsO01"};
  using ExistenceTest::ExistenceTest;

  std::optional<RowMeta> bind(Binding& binding) override {
    return bind_names(binding.input(), {settings().table_field});
  }

 private:
  std::string query(const Row& row) const override { return Dialect::probe_sql(table(name(row, 0)), "1"); }
};

class ColumnExists : public ExistenceTest<ColumnExistsSettings> {
 public:
  static constexpr StepTraits traits{.title = "Column exists",
                                     .summary = "Tells whether a query would find a column.",
                                     .error_code = "ColumnExists001"};
  using ExistenceTest::ExistenceTest;

  std::optional<RowMeta> bind(Binding& binding) override {
    std::vector<std::string> fields{settings().column_field};
    if (settings().table_in_field) fields.push_back(settings().table_field);
    return bind_names(binding.input(), fields);
  }

 private:
  std::string query(const Row& row) const override {
    const std::string from = table(settings().table_in_field ? name(row, 1) : context().expand(settings().table));
    return dialect().column_probe_sql(from, name(row, 0));
  }
};

}
}

SAMOVAR_STEP("TableExists", samovar::database::TableExists);
SAMOVAR_STEP("ColumnExists", samovar::database::ColumnExists);
