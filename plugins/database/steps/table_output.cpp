#include <map>
#include <mutex>

#include "connection/commits.h"
#include "connection/session.h"
#include "samovar/execution.h"
#include "samovar/sdk/batch_store.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/date_mask.h"
#include "steps/common.h"

namespace samovar::database {
namespace {

struct ColumnMapping {
  std::string column;
  std::string field;

  void declare(Options& options) {
    options.add("column_name", column, "The column.", "DATABASE_FIELDNAME|DATABASE_FIELD_NAME");
    options.add("stream_name", field, "The field that fills it.", "DATABASE_STREAMNAME|STREAM_FIELDNAME");
  }
};

struct TableOutputSettings {
  std::string connection;
  VarText schema, table, commit;
  bool truncate = false, ignore_errors = false, use_batch = false, specify_fields = false;
  bool partitioned = false, daily = false, monthly = false;
  enum class Period { AsFlags, Day, Month } period = Period::AsFlags;
  VarText partition_field;
  bool table_in_field = false, stores_table_name = false;
  VarText table_field;
  bool return_keys = false;
  VarText key_field;
  std::vector<ColumnMapping> columns;

  void declare(Options& options) {
    declare_connection(options, connection);
    options.add("schema", schema, "The table's schema.", "TARGET_SCHEMA");
    options.add("table", table, "The table.", "TARGET_TABLE");
    options.add("commit", commit, "Commits after so many rows; 0 makes the load one transaction.", "COMMIT_SIZE");
    options.add("truncate", truncate, "Empties the table first, also if no row comes.", "TRUNCATE_TABLE");
    options.add("ignore_errors", ignore_errors,
                "Passes on the rows that the server refuses, unless they go in batches.", "IGNORE_INSERT_ERRORS");
    options.add("use_batch", use_batch, "Passes rows on only once they are committed.", "USE_BATCH_UPDATE");
    options.add("specify_fields", specify_fields, "Writes the listed fields, not all.", "SPECIFY_DATABASE_FIELDS");
    options.add("partitioning_enabled", partitioned, "Adds a date to the table's name.", "PARTITION_OVER_TABLES");
    options.add("partitioning_field", partition_field, "The field with that date.", "PARTITIONING_FIELD");
    options.add("partitioning_daily", daily, "The name ends in _yyyyMMdd.");
    options.add("partitioning_monthly", monthly, "The name ends in _yyyyMM.");
    options.choice("partition_per", period,
                   {{"flags", Period::AsFlags}, {"day", Period::Day}, {"month", Period::Month}},
                   "For injection: stands in for the two flags.", "PARTITION_DATA_PER");
    daily = period == Period::AsFlags ? daily : period == Period::Day;
    monthly = monthly || period == Period::Month;
    options.add("tablename_in_field", table_in_field, "Each row names its table.", "TABLE_NAME_DEFINED_IN_FIELD");
    options.add("tablename_field", table_field, "The field with the table's name.", "TABLE_NAME_FIELD");
    options.add("tablename_in_table", stores_table_name, "Writes that field too.", "STORE_TABLE_NAME");
    options.add("return_keys", return_keys, "Adds the key that the server generated.", "RETURN_AUTO_GENERATED_KEY");
    options.add("return_field", key_field, "The name of that Integer field.", "AUTO_GENERATED_KEY_FIELD");
    options.list("fields/field", columns, "The columns to write.");
  }

  bool by_date() const { return !table_in_field && partitioned && (daily || monthly) && !partition_field.empty(); }
};

struct Truncation {
  std::mutex mutex;
  bool done = false;
};

class TableOutput : public ConnectedStep<TableOutputSettings> {
 public:
  static constexpr StepTraits traits{
      .title = "Table output", .summary = "Inserts rows into a table.", .error_code = "TOP001", .writes = true};
  using ConnectedStep::ConnectedStep;

  void open() override {
    const std::int64_t size = context().expand_integer(settings().commit, "the commit size", 0);
    schema_ = context().expand(settings().schema);
    table_ = context().expand(settings().table);
    if (table_.empty() && !settings().table_in_field) fail(ErrorKind::Invalid, "no table is named");
    commits_.emplace(connection(), size, size < 0 ? Commits::Zero::Autocommit : Commits::Zero::OneTransaction);
    // A later step may rely on finding the rows that it gets in the table.
    const bool savepoints = dialect().family == Family::PostgreSql && context().has_error_hop();
    holds_rows_ = settings().use_batch && size > 0 && !settings().return_keys && !savepoints;
    ignores_errors_ = settings().ignore_errors && (!holds_rows_ || connection().is_shared());
  }

  std::optional<RowMeta> bind(Binding& binding) override {
    const RowMeta& input = binding.input();
    if (settings().table_in_field) {
      name_field_ = input.index_of(context().expand(settings().table_field));
      name_format_.emplace(input[*name_field_], conventions());
    } else if (settings().by_date()) {
      name_field_ = input.index_of(context().expand(settings().partition_field));
      if (!is_temporal(input[*name_field_].type)) fail(ErrorKind::Invalid, "the partitioning field is not a date");
      suffix_mask_.emplace(settings().daily ? "yyyyMMdd" : "yyyyMM", conventions());
    }
    bind_columns(input);
    RowMeta fields = input;
    adds_key_ = settings().return_keys && !settings().key_field.empty();
    if (adds_key_) fields.add({.name = context().expand(settings().key_field), .type = Type::Integer});
    return fields;
  }

  void run(Streams& streams) override {
    commits_->guard([&] {
      holds_rows_ = holds_rows_ && !connection().is_shared();
      std::optional<Batch> input = take_ready(streams, context(), context().batch_rows());
      truncate_once();
      joins_commits_ = input && input->rows() >= many_rows && can_join_commits();
      for (; input; input = take_ready(streams, context(), joins_commits_ ? SIZE_MAX : context().batch_rows())) {
        write(*input, streams);
      }
      commits_->finish();
      release(streams);
    });
  }

  /// An empty stream whose fields did not bind still empties the table.
  void close() override {
    if (!output_layout()) commits_->guard([this] { truncate_once(); });
    commits_->finish();
  }

 private:
  struct Target {
    std::unique_ptr<Inserter> inserter;
    std::unique_ptr<Statement> keyed;
  };

  static constexpr std::size_t many_rows = 100;

  /// See Commits::joined_room.
  bool can_join_commits() {
    if (!connection().in_transaction() || connection().is_shared() || adds_key_ || name_field_) return false;
    const TableFacts facts = connection().table_facts(dialect().table(schema_, table_));
    return facts.plain && facts.repeatable && !facts.defers;
  }

  void bind_columns(const RowMeta& input) {
    std::vector<std::size_t> indexes;
    for (std::size_t index = 0; !settings().specify_fields && index < input.size(); ++index) {
      if (settings().table_in_field && !settings().stores_table_name && index == name_field_) continue;
      indexes.push_back(index);
      columns_.push_back(input[index].name);
    }
    for (std::size_t index = 0; settings().specify_fields && index < settings().columns.size(); ++index) {
      indexes.push_back(input.index_of(settings().columns[index].field));
      columns_.push_back(settings().columns[index].column);
    }
    // Only MySQL takes Kettle's INSERT without columns.
    if (columns_.empty() && dialect().family != Family::MySql) fail(ErrorKind::Invalid, "no column is listed");
    values_ = Projection(input, std::move(indexes));
  }

  /// Of several copies, the first to get here empties the table for all, lest it remove rows that another has written.
  void truncate_once() {
    if (!settings().truncate || settings().partitioned || settings().table_in_field) return;
    const std::string table = dialect().table(schema_, table_);
    const auto truncation = context().execution().shared<Truncation>("TableOutput " + context().name() + " " + table);
    const std::lock_guard lock(truncation->mutex);
    if (truncation->done) return;
    truncate_table(connection(), table);
    if (context().copies() > 1) connection().commit();
    truncation->done = true;
  }

  /// The names, or the dates for the names, of the rows' tables.
  Column table_names(const Batch& input, RowErrors& errors) const {
    const Column column = input.column(*name_field_).resolve(errors);
    Column names = name_format_ ? name_format_->format(column) : suffix_mask_->format(column);
    for (std::size_t row = 0; row < names.size(); ++row) {
      const std::string_view name = names.cells<Text>()[row].view();
      if (!name.empty()) {
        if (const auto refusal = refusal_of([&] { dialect().checked_name(name); })) errors.add(row, "", *refusal);
        continue;
      }
      errors.add(
          row, "",
          fmt::format("the field {} is empty, so the row has no table", quote(input.fields()[*name_field_].name)));
    }
    return names;
  }

  Target& target_for(std::string_view name) {
    constexpr std::size_t most_targets = 1000;
    if (const auto found = targets_.find(name); found != targets_.end()) return found->second;
    if (targets_.size() == most_targets) targets_.clear();
    std::string table = suffix_mask_ ? table_ + "_" + std::string(name) : table_;
    table = dialect().table(schema_, name_format_ ? name : table);
    Target target;
    if (adds_key_) {
      target.keyed =
          connection().prepare(connection().insert_sql(table, columns_), values_.fields(), {.return_keys = true});
    } else {
      target.inserter = connection().inserter(table, columns_, values_.fields());
    }
    return targets_[std::string(name)] = std::move(target);
  }

  void write(const Batch& input, Streams& streams) {
    RowErrors bad;
    const Batch values = values_.apply(input, bad);
    const Column names = name_field_ ? table_names(input, bad) : Column();
    const auto work = [&](std::size_t first, std::size_t count) {
      if (const std::size_t joined = commits_->joined_room(count); joins_commits_ && joined > commits_->room()) {
        joins_commits_ = !connection().attempt([&] { target_for("").inserter->insert(values.slice(first, joined)); });
        if (joins_commits_) {
          commits_->wrote(joined);
          pass_on(input.slice(first, joined).extended(output_layout(), {}), streams);
          return Stretches::Progress{joined};
        }
      }
      count = std::min(count, commits_->room());
      const auto cells = name_field_ ? names.cells<Text>().subspan(first, count) : std::span<const Text>();
      if (!cells.empty() && !is_grouped()) {
        count = std::find_if(cells.begin(), cells.end(), [&](const Text& name) { return !(name == cells[0]); }) -
                cells.begin();
      }
      std::vector<Column> keys;
      Stretches::Progress progress = insert(values.slice(first, count), cells, keys);
      commits_->wrote(progress.done);
      pass_on(input.slice(first, progress.done).extended(output_layout(), keys), streams);
      return progress;
    };
    stretches_.run(input.rows(), bad, work, [&](const RowError& error) { refuse(input, error, streams); });
  }

  bool goes_on() const { return context().has_error_hop() || ignores_errors_; }
  /// Batches reach their tables in no fixed order in Kettle either.
  bool is_grouped() const { return name_field_ && holds_rows_ && !goes_on(); }

  Stretches::Progress insert(const Batch& rows, std::span<const Text> names, std::vector<Column>& keys) {
    if (is_grouped()) {
      std::map<std::string_view, Selection> groups;
      for (std::uint32_t row = 0; row < rows.rows(); ++row) groups[names[row].view()].push_back(row);
      for (const auto& [name, group] : groups) target_for(name).inserter->insert(gather(rows, group));
      return {rows.rows()};
    }
    const Target& target = target_for(names.empty() ? "" : names[0].view());
    if (target.keyed) return insert_for_keys(*target.keyed, rows, keys);
    if (goes_on() || !connection().in_transaction()) {
      return progress_of(target.inserter->insert_each(rows, OnRefusal::Stop), rows.rows());
    }
    target.inserter->insert(rows);
    return {rows.rows()};
  }

  Stretches::Progress insert_for_keys(Statement& statement, const Batch& rows, std::vector<Column>& keys) const {
    const Outcome outcome = goes_on() ? statement.run_each(rows, OnRefusal::Stop) : statement.run(rows);
    Stretches::Progress progress = progress_of(outcome.refused, rows.rows());
    ColumnBuilder column(Type::Integer);
    for (std::size_t row = 0; row < progress.done; ++row) {
      const std::optional<std::int64_t> key = outcome.keys[row];
      if (!key) fail(ErrorKind::Failure, "the server generated no whole number as the row's key");
      column.append_cell(*key);
    }
    keys.push_back(column.finish());
    return progress;
  }

  void refuse(const Batch& input, RowError error, Streams& streams) {
    constexpr int most_warnings = 20;
    if (context().has_error_hop() || !ignores_errors_) {
      if (holds_rows_) error.code = "TOP0002";
      return streams.reject(input, error);
    }
    if (++ignored_ <= most_warnings) context().log().warning("a row is not stored: " + error.message);
    if (ignored_ == most_warnings) context().log().warning("further rows that are not stored are not logged");
    const std::vector<Column> no_key(adds_key_ ? 1 : 0, Column::constant(Type::Integer, {}, 1));
    pass_on(input.slice(error.row, 1).extended(output_layout(), no_key), streams);
  }

  void pass_on(const Batch& rows, Output& output) {
    context().count(Counter::Output, static_cast<std::int64_t>(rows.rows()));
    const bool are_safe = !holds_rows_ || commits_->pending() == 0;
    if (!are_safe) return held_.add(rows);
    release(output);
    output.put(rows);
  }

  void release(Output& output) {
    while (const auto batch = held_.take()) output.put(*batch);
  }

  std::string schema_, table_;
  std::optional<Commits> commits_;
  bool holds_rows_ = false, adds_key_ = false, joins_commits_ = false;
  bool ignores_errors_ = false;
  std::optional<std::size_t> name_field_;
  std::optional<Formatter> name_format_;
  std::optional<DateMask> suffix_mask_;
  std::vector<std::string> columns_;
  Projection values_;
  std::map<std::string, Target, std::less<>> targets_;
  Stretches stretches_;
  BatchStore held_{context().memory()};
  std::int64_t ignored_ = 0;
};

}
}

SAMOVAR_STEP("TableOutput", samovar::database::TableOutput);
