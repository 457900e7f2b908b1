#include <algorithm>
#include <array>
#include <cctype>

#include "samovar/sdk/convert.h"
#include "samovar/sdk/strings.h"
#include "steps/common.h"

namespace samovar::database {
namespace {

enum Kind { Catalogs, Schemas, Tables, Views, Procedures, Synonyms, KindCount };
constexpr std::array<const char*, KindCount> kind_names{"CATALOG", "SCHEMA", "TABLE", "VIEW", "PROCEDURE", "SYNONYM"};

/// For each kind, a query for the columns s and n, the schema and the name. It is empty if the server has no such
/// thing.
std::array<std::string, KindCount> catalogue_queries(Family family) {
  const std::string tables =
      "SELECT table_schema AS s, table_name AS n FROM information_schema.tables WHERE table_type = ";
  const std::string schemas = "SELECT '' AS s, schema_name AS n FROM information_schema.schemata";
  const std::string routines = "SELECT routine_schema AS s, routine_name AS n FROM information_schema.routines";
  const auto each = [](const std::string& head, std::string catalogs, std::string owners,
                       std::array<const char*, 4> kinds) {
    return std::array{std::move(catalogs), std::move(owners), head + kinds[0],
                      head + kinds[1],     head + kinds[2],   head + kinds[3]};
  };
  switch (family) {
    case Family::PostgreSql: {
      const std::string relations =
          "SELECT nspname AS s, relname AS n FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace "
          "WHERE nspname !~ '^(pg_|information_schema$)' AND relkind = ";
      return {"SELECT '' AS s, datname AS n FROM pg_database WHERE datallowconn",
              "SELECT '' AS s, nspname AS n FROM pg_namespace WHERE nspname !~ '^pg_(toast|temp)'", relations + "'r'",
              relations + "'v'", routines + " WHERE routine_type = 'PROCEDURE'"};
    }
    case Family::MySql: return {schemas, "", tables + "'BASE TABLE'", tables + "'VIEW'", routines};
    case Family::Sqlite:
      return each("SELECT '' AS s, name AS n FROM sqlite_master WHERE name NOT LIKE 'sqlite!_%' ESCAPE '!' AND type = ",
                  "", "", {"'table'", "'view'", "'procedure'", "'synonym'"});
    case Family::Oracle:
      return each("SELECT owner AS s, object_name AS n FROM all_objects WHERE object_type = ", "",
                  "SELECT '' AS s, username AS n FROM all_users", {"'TABLE'", "'VIEW'", "'PROCEDURE'", "'SYNONYM'"});
    case Family::Db2: {
      const std::string objects = "SELECT RTRIM(tabschema) AS s, tabname AS n FROM syscat.tables WHERE type = ";
      return {"",
              "SELECT '' AS s, RTRIM(schemaname) AS n FROM syscat.schemata",
              objects + "'T'",
              objects + "'V'",
              "SELECT RTRIM(procschema) AS s, procname AS n FROM syscat.procedures",
              objects + "'A'"};
    }
    case Family::Teradata:
      return each("SELECT DatabaseName AS s, TableName AS n FROM DBC.TablesV WHERE TableKind IN ", "",
                  "SELECT '' AS s, DatabaseName AS n FROM DBC.DatabasesV", {"('T', 'O')", "('V')", "('P')", "('')"});
    case Family::SqlServer:
      return {"SELECT '' AS s, name AS n FROM sys.databases",
              schemas,
              tables + "'BASE TABLE'",
              tables + "'VIEW'",
              routines,
              "SELECT SCHEMA_NAME(schema_id) AS s, name AS n FROM sys.synonyms"};
    default: return {"", schemas, tables + "'BASE TABLE'", tables + "'VIEW'", routines};
  }
}

/// A query for the columns of a table's primary key, in their order.
std::string primary_key_query(const Dialect& dialect, const std::string& schema, const std::string& table) {
  const std::string owner = dialect.literal(schema);
  const std::string name = dialect.literal(table);
  switch (dialect.family) {
    case Family::Sqlite: return fmt::format("SELECT name FROM pragma_table_info({}) WHERE pk > 0 ORDER BY pk", name);
    case Family::Oracle:
    case Family::Db2:
    case Family::Teradata: return {};
    default:
      return fmt::format(
          "SELECT k.column_name FROM information_schema.table_constraints c JOIN information_schema.key_column_usage k "
          "ON k.constraint_name = c.constraint_name WHERE c.constraint_type = 'PRIMARY KEY' AND c.table_schema = {0} "
          "AND c.table_name = {1} AND k.table_schema = {0} AND k.table_name = {1} ORDER BY k.ordinal_position",
          owner, name);
  }
}

/// The type of a number that is the whole primary key.
std::string key_type(const Dialect& dialect, const ValueMeta& field) {
  switch (dialect.family) {
    case Family::PostgreSql: return "BIGSERIAL";
    case Family::MySql: return "BIGINT NOT NULL PRIMARY KEY";
    case Family::Sqlite: return "INTEGER PRIMARY KEY AUTOINCREMENT";
    default: return dialect.column_type(field);
  }
}

struct GetTableNamesSettings {
  std::string connection;
  VarText schema, name_field, kind_field, system_field, sql_field;
  std::array<bool, KindCount> includes{};
  bool adds_schema = false, schema_in_field = false;
  std::string schema_field;

  void declare(Options& options) {
    declare_connection(options, connection);
    options.add("schemaname", schema, "Lists this schema alone.", "SCHEMANAME");
    options.add("dynamicSchema", schema_in_field, "Each row names a schema.", "DYNAMICSCHEMA");
    options.add("schenameNameField|schemaNameField", schema_field, "The field with the schema.",
                "SCHEMANAMEFIELD|SCHENAMENAMEFIELD");
    options.add("tablenamefieldname", name_field, "The new field for the name.", "TABLENAMEFIELDNAME");
    options.add("objecttypefieldname", kind_field, "A new field for the kind, such as TABLE.", "OBJECTTYPEFIELDNAME");
    options.add("issystemobjectfieldname", system_field, "A new field: is it the server's?", "ISSYSTEMOBJECTFIELDNAME");
    options.add("sqlcreationfieldname", sql_field, "A new field for a CREATE TABLE statement.", "SQLCREATIONFIELDNAME");
    options.add("includeCatalog", includes[Catalogs], "Lists catalogues.", "INCLUDECATALOG");
    options.add("includeSchema", includes[Schemas], "Lists schemas.", "INCLUDESCHEMA");
    options.add("includeTable", includes[Tables], "Lists tables.", "INCLUDETABLE");
    options.add("includeView", includes[Views], "Lists views.", "INCLUDEVIEW");
    options.add("includeProcedure", includes[Procedures], "Lists procedures.", "INCLUDEPROCEDURE");
    options.add("includeSynonym", includes[Synonyms], "Lists synonyms.", "INCLUDESYNONYM");
    options.add("addSchemaInOutput", adds_schema, "Puts the schema before the name.", "ADDSCHEMAINOUTPUT");
  }
};

class GetTableNames : public ConnectedStep<GetTableNamesSettings, RowStep> {
 public:
  static constexpr StepTraits traits{.title = "Get table names",
                                     .summary = "Lists the tables and other objects of a database."};
  using ConnectedStep::ConnectedStep;

  void open() override {
    if (settings().name_field.empty()) fail(ErrorKind::Invalid, "the field for the names has no name");
    if (settings().includes == std::array<bool, KindCount>{}) fail(ErrorKind::Invalid, "no kind of object is chosen");
    connection().open_later();
  }

  std::optional<RowMeta> bind(Binding& binding) override {
    RowMeta fields = settings().schema_in_field ? binding.input() : RowMeta();
    if (settings().schema_in_field) {
      schema_field_ = fields.index_of(settings().schema_field);
      formatter_.emplace(fields[schema_field_], conventions());
    }
    for (const VarText* name :
         {&settings().name_field, &settings().kind_field, &settings().system_field, &settings().sql_field}) {
      const bool is_flag = name == &settings().system_field;
      if (name->empty()) continue;
      fields.add({.name = context().expand(*name),
                  .type = is_flag ? Type::Boolean : Type::String,
                  .length = is_flag ? -1 : 500});
    }
    return fields;
  }

  void run(Streams& streams) override { settings().schema_in_field ? RowStep::run(streams) : process({}, streams); }

  void process(Row row, Output& output) override {
    const std::string schema =
        formatter_ ? formatter_->format(row[schema_field_]) : context().expand(settings().schema);
    for (const Kind kind : {Catalogs, Schemas, Tables, Views, Procedures, Synonyms}) {
      if (!settings().includes[kind]) continue;
      for (const Object& object : objects(kind, schema)) output.put_row(described(row, kind, object));
    }
  }

 private:
  using Object = std::pair<std::string, std::string>;

  std::vector<Object> objects(Kind kind, const std::string& schema) {
    if (kind == Schemas && !schema.empty()) return {{"", schema}};
    const Family family = dialect().family;
    const std::string source = catalogue_queries(family)[kind];
    if (source.empty()) return {};
    std::string condition =
        kind > Schemas && !schema.empty() && family != Family::Sqlite ? "s = " + dialect().literal(schema) : "1=1";
    if (kind > Schemas && schema.empty() && family == Family::MySql) condition = "s = DATABASE()";
    if (kind > Schemas && schema.empty() && family == Family::Oracle) condition = "s = USER";
    const Batch rows =
        connection().query(fmt::format("SELECT s, n FROM ({}) objects WHERE {} ORDER BY 1, 2", source, condition));
    std::vector<Object> found;
    for (std::size_t row = 0; row < rows.rows(); ++row) {
      found.emplace_back(rows.column(0).cells<Text>()[row].view(), rows.column(1).cells<Text>()[row].view());
    }
    return found;
  }

  Row described(Row row, Kind kind, const Object& object) {
    const auto& [schema, name] = object;
    const bool is_relation = kind == Tables || kind == Views || kind == Synonyms;
    const bool qualified = is_relation && settings().adds_schema;
    const std::string shown = qualified || kind == Tables ? dialect().table(qualified ? schema : "", name) : name;
    row.emplace_back(shown);
    if (!settings().kind_field.empty()) row.emplace_back(kind_names[kind]);
    if (!settings().system_field.empty()) {
      const bool has_system_names = dialect().family == Family::MySql || dialect().family == Family::SqlServer;
      row.emplace_back(has_system_names && (shown.starts_with("sys") || shown == "dtproperties"));
    }
    if (!settings().sql_field.empty()) row.push_back(kind == Tables ? Value(creation_sql(object, shown)) : Value());
    return row;
  }

  std::string creation_sql(const Object& object, const std::string& shown) {
    Dialect exact = dialect();
    exact.quote_all = true;
    const Layout fields = connection().describe(Dialect::probe_sql(exact.table(object.first, object.second)));
    const std::vector<std::string> key = primary_key(object);
    std::vector<std::string> definitions;
    for (const ValueMeta& field : *fields) {
      const bool is_key = key.size() == 1 && key[0] == plain(field.name) && is_numeric(field.type);
      definitions.push_back(plain(field.name) + " " +
                            (is_key ? key_type(dialect(), field) : dialect().column_type(field)));
    }
    if (!key.empty()) definitions.push_back("PRIMARY KEY (" + join(key, ", ") + ")");
    return create_table_sql(shown, definitions);
  }

  /// Kettle quotes no column here. One that could end the definition is quoted all the same.
  std::string plain(std::string_view column) const {
    const auto is_letter = [](unsigned char letter) {
      return letter >= 0x80 || std::isalnum(letter) != 0 || letter == '_';
    };
    return std::all_of(column.begin(), column.end(), is_letter) ? std::string(column) : dialect().quote(column);
  }

  std::vector<std::string> primary_key(const Object& table) {
    const std::string sql = primary_key_query(dialect(), table.first, table.second);
    if (sql.empty()) return {};
    const Batch rows = connection().query(sql);
    std::vector<std::string> columns;
    for (const Text& name : rows.column(0).cells<Text>()) columns.push_back(plain(name.view()));
    return columns;
  }

  std::size_t schema_field_ = 0;
  std::optional<Formatter> formatter_;
};

}
}

SAMOVAR_STEP("GetTableNames", samovar::database::GetTableNames);
