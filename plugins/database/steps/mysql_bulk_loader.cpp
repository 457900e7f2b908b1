#include "connection/commits.h"
#include "steps/bulk_mapping.h"

namespace samovar::database {
namespace {

struct MysqlMapping : BulkMapping {
  std::string format;

  void declare(Options& options) {
    BulkMapping::declare(options, "FIELD_TABLE", "FIELD_STREAM");
    options.add("field_format_ok", format, "DATE drops the time of a Date.", "FIELD_FORMAT");
  }
};

struct MysqlBulkLoaderSettings {
  std::string connection;
  VarText schema, table, bulk_size;
  bool replaces = false, ignores = false;
  std::vector<MysqlMapping> mappings;

  void declare(Options& options) {
    declare_connection(options, connection, {});
    options.add("schema", schema, "The table's schema.", "SCHEMA_NAME");
    options.add("table", table, "The table.", "TABLE_NAME");
    options.add("bulk_size", bulk_size, "Commits after so many rows; else the load is one transaction.", "BULK_SIZE");
    options.add("replace", replaces, "A row replaces one with the same key.", "USE_REPLACE_CLAUSE");
    options.add("ignore", ignores, "The server skips a row whose key exists, and adjusts bad values.",
                "USE_IGNORE_CLAUSE");
    options.list("mapping", mappings, "The columns to load.");
    for (const auto& [tag, key] : {std::pair("fifo_file_name", "FIFO_FILE"),
                                   {"local", "LOCAL_FILE"},
                                   {"encoding", "ENCODING"},
                                   {"delimiter", "DELIMITER"},
                                   {"enclosure", "ENCLOSURE"},
                                   {"escape_char", "ESCAPE_CHAR"}}) {
      std::string unused;
      options.add(tag, unused, "Has no effect: no file is written.", key);
    }
  }
};

class MysqlBulkLoader : public ConnectedStep<MysqlBulkLoaderSettings> {
 public:
  static constexpr StepTraits traits{
      .title = "MySQL bulk loader",
      .summary = "Loads rows with multi-row INSERTs, which need no pipe and no privilege.",
      .writes = true};

  MysqlBulkLoader(const MysqlBulkLoaderSettings& settings, StepContext& context) : ConnectedStep(settings, context) {
    if (dialect().family != Family::MySql)
      fail(ErrorKind::Unsupported, "the connection is not one to MySQL or MariaDB");
  }

  void open() override {
    commits_.emplace(connection(), context().expand_integer(settings().bulk_size, "the bulk size", 0),
                     Commits::Zero::OneTransaction);
  }

  std::optional<RowMeta> bind(Binding& binding) override {
    RowMeta input = binding.input();
    std::vector<std::size_t> indexes;
    for (const MysqlMapping& mapping : settings().mappings) {
      ValueMeta& field = input[indexes.emplace_back(mapping.index_in(input))];
      field.precision = field.type == Type::Date && mapping.format == "DATE" ? 1 : -1;
      columns_.push_back(mapping.column);
    }
    values_ = Projection(input, std::move(indexes));
    return binding.input();
  }

  void run(Streams& streams) override {
    const std::string table = dialect().table(context().expand(settings().schema), context().expand(settings().table));
    const auto inserter = connection().inserter(table, columns_, values_.fields());
    const std::string rest = connection().insert_sql(table, columns_).substr(std::string_view("INSERT").size());
    const auto lenient =
        connection().prepare((settings().replaces ? "REPLACE" : "INSERT IGNORE") + rest, values_.fields());
    commits_->guard([&] {
      while (const auto input = streams.take()) {
        RowErrors errors;
        const Batch values = values_.apply(*input, errors);
        errors.throw_first();
        for (std::size_t first = 0; first < values.rows();) {
          const Batch rows = values.slice(first, std::min(commits_->room(), values.rows() - first));
          settings().replaces || settings().ignores ? void(lenient->run(rows)) : inserter->insert(rows);
          commits_->wrote(rows.rows());
          first += rows.rows();
        }
        context().count(Counter::Output, static_cast<std::int64_t>(values.rows()));
        streams.put(*input);
      }
    });
  }

  void close() override { commits_->finish(); }

 private:
  std::optional<Commits> commits_;
  std::vector<std::string> columns_;
  Projection values_;
};

}
}

SAMOVAR_STEP("MySQLBulkLoader", samovar::database::MysqlBulkLoader);
