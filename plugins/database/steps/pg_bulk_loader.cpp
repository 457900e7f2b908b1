#include "connection/commits.h"
#include "connection/parameters.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/number_text.h"
#include "samovar/sdk/strings.h"
#include "steps/bulk_mapping.h"

namespace samovar::database {
namespace {

struct PgMapping : BulkMapping {
  std::string date_mask;

  void declare(Options& options) {
    BulkMapping::declare(options, "FIELDNAME", "STREAMNAME");
    options.add("date_mask", date_mask, "DATE drops the time, DATETIME keeps it, and else the field's mask applies.",
                "DATEMASK");
  }
};

struct PgBulkLoaderSettings {
  std::string connection;
  VarText schema, table, action, database;
  std::string enclosure, delimiter;
  bool stops = false;
  std::vector<PgMapping> mappings;

  void declare(Options& options) {
    declare_connection(options, connection, {});
    options.add("schema", schema, "The table's schema.", "SCHEMA");
    options.add("table", table, "The table.", "TABLE");
    options.add("load_action", action, "TRUNCATE empties the table when the first row comes.", "LOADACTION");
    options.add("dbname_override", database, "Another database than the connection's.", "DBNAMEOVERRIDE");
    options.add("enclosure", enclosure, "Has no effect on what is loaded.", "ENCLOSURE");
    options.add("delimiter", delimiter, "Has no effect on what is loaded.", "DELIMITER");
    options.add("stop_on_error", stops, "Has no effect: a refused row always fails the load.", "STOPONERROR");
    options.list("mapping", mappings, "The columns to load.");
  }
};

void append_field(std::string& csv, ParameterColumn& column, std::size_t row) {
  if (column.is_null(row)) return;
  if (column.type() == Type::Number) {
    csv += java_double_text(column.cell<double>(row));
    return;
  }
  if (column.type() != Type::String) {
    if (column.type() == Type::Binary) csv += "\\x";
    return column.append_text(csv, row);
  }
  csv += '"';
  for (const char letter : column.cell<Text>(row).view()) csv.append(letter == '"' ? 2 : 1, letter);
  csv += '"';
}

class PgBulkLoader : public ConnectedStep<PgBulkLoaderSettings> {
 public:
  static constexpr StepTraits traits{.title = "PostgreSQL bulk loader",
                                     .summary = "Loads all rows or none with COPY; the server reads their text.",
                                     .writes = true};

  PgBulkLoader(const PgBulkLoaderSettings& settings, StepContext& context) : ConnectedStep(settings, context) {
    if (!dialect().is_native_postgresql())
      fail(ErrorKind::Unsupported, "the connection is not a native one to PostgreSQL");
    if (settings.mappings.empty()) fail(ErrorKind::Invalid, "no column is listed");
    if (const std::string name = context.expand(settings.database); !strip(name).empty()) {
      connection().use_database(std::string(strip(name)));
    }
  }

  /// It connects at the first row.
  void open() override {}

  std::optional<RowMeta> bind(Binding& binding) override {
    for (const PgMapping& mapping : settings().mappings) {
      indexes_.push_back(mapping.index_in(binding.input()));
      ValueMeta field = binding.input()[indexes_.back()];
      const bool is_masked = is_temporal(field.type) && mapping.date_mask != "DATE" && mapping.date_mask != "DATETIME";
      masks_.push_back(is_masked ? std::optional(Formatter(field, conventions())) : std::nullopt);
      fields_.push_back(
          {.type = is_masked ? Type::String : field.type, .precision = mapping.date_mask == "DATE" ? 1 : -1});
    }
    return binding.input();
  }

  void run(Streams& streams) override {
    std::optional<Batch> input = streams.take();
    if (!input) return;
    const std::string table = dialect().table(context().expand(settings().schema), context().expand(settings().table));
    std::vector<std::string> columns;
    for (const PgMapping& mapping : settings().mappings) columns.push_back(dialect().quote(mapping.column));
    const std::string sql = fmt::format("COPY {} ({}) FROM STDIN WITH CSV", table, join(columns, ", "));
    if (equals_ignoring_case(context().expand(settings().action), "truncate")) truncate_table(connection(), table);
    Commits commits(connection(), 0, Commits::Zero::OneTransaction);
    commits.guard([&] {
      for (; input; input = streams.take()) {
        connection().copy_in(sql, as_csv(*input));
        commits.wrote(input->rows());
        context().count(Counter::Output, static_cast<std::int64_t>(input->rows()));
        streams.put(*input);
      }
    });
    commits.finish();
  }

  void close() override { connection().commit(); }

 private:
  std::string as_csv(const Batch& input) const {
    std::vector<Column> columns;
    for (std::size_t index = 0; index < indexes_.size(); ++index) {
      const Column& column = input.column(indexes_[index]);
      const std::optional<Formatter>& mask = masks_[index];
      columns.push_back(mask ? mask->format(column) : column);
    }
    auto values = ParameterColumn::all({make_layout(RowMeta(fields_)), columns, input.rows()}, zone_);
    std::string csv;
    for (std::size_t row = 0; row < input.rows(); ++row) {
      for (ParameterColumn& column : values) {
        append_field(csv, column, row);
        csv += ',';
      }
      csv.back() = '\n';
    }
    return csv;
  }

  TimeZone zone_{conventions().zone};
  std::vector<std::size_t> indexes_;
  std::vector<std::optional<Formatter>> masks_;
  std::vector<ValueMeta> fields_;
};

}
}

SAMOVAR_STEP("PGBulkLoader", samovar::database::PgBulkLoader);
