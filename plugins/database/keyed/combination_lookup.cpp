#include <algorithm>
#include <numeric>

#include "keyed/keyed_step.h"
#include "keyed/row_cache.h"
#include "keyed/technical_keys.h"
#include "samovar/expr/java_hash.h"
#include "samovar/sdk/counting.h"

namespace samovar::database {
namespace {

struct CombinationSettings : DimensionOptions {
  struct Part : Key {
    void declare(Options& options) { Key::declare(options, "KEY_FIELDS", "KEY_LOOKUP"); }
    Condition bind(const RowMeta& fields) const {
      return {column, Comparison::EqualOrBothNull, {fields.index_of(field)}};
    }
  };
  std::vector<Part> keys;
  int cache_size = 0;
  bool preload = false;
  bool replace = false;
  bool use_hash = false;
  bool old_auto_increment = true;
  std::string hash_column;
  std::string time_column;

  void declare(Options& options) {
    DimensionOptions::declare(options, {"CONNECTIONNAME", "SCHEMA_NAME", "TABLE_NAME", "SEQUENCE_FROM"});
    options.add("cache_size", cache_size,
                "How many keys to remember; 0 leaves it to the memory budget, and -1 is none.", "CACHE_SIZE");
    options.add("preloadCache", preload, "Whether the cache is filled from the table first.", "PRELOAD_CACHE");
    options.add("replace", replace, "Whether the combination's fields are removed.", "REPLACE_FIELDS");
    options.add("crc", use_hash, "Whether the table holds a hash of each combination, which must match too.",
                "USE_HASH");
    options.add("crcfield", hash_column, "The column of that hash.", "HASH_FIELD");
    options.add("last_update_field", time_column, "A column for the time of the insert.", "LAST_UPDATE_FIELD");
    options.add("fields/return/use_autoinc", old_auto_increment, "Has no effect: creation_method decides.", "AUTO_INC");
    options.list("fields/key", keys, "The fields of the combination.");
  }
};

class CombinationLookup : public WithSettings<CombinationSettings, KeyedStep> {
 public:
  static constexpr StepTraits traits{
      .title = "Combination lookup / update",
      .summary = "Adds the technical key of each combination of values, and stores new ones.",
      .error_code = "CBL001",
      .writes = true};

  CombinationLookup(const Settings& settings, StepContext& context) : WithSettings(settings, context) {
    set_up(settings.connection, {.commit_size = settings.commit_size, .remembers = settings.cache_size >= 0});
    new_keys_.emplace(settings, connection(), context);
  }

  std::optional<RowMeta> bind(Binding& binding) override {
    const RowMeta& input = binding.input();
    const std::vector<std::size_t> combined = fields_of(bind_keys(settings().keys, input));
    use_fields(combined);
    combination_ = {input, combined};
    bind_table();
    for (std::size_t index = 0; index < input.size(); ++index) {
      if (!settings().replace || std::find(combined.begin(), combined.end(), index) == combined.end())
        kept_.push_back(index);
    }
    RowMeta output = input;
    output.add(counter_field(settings().key_column, conventions()));
    kept_.push_back(input.size());
    return Projection(output, kept_).fields();
  }

 private:
  /// The target's rows have the combination, and then these.
  enum Extra : std::size_t { technical_key, hash, now };
  std::size_t field(Extra extra) const { return settings().keys.size() + extra; }

  void bind_table() {
    RowMeta fields = combination_.fields();
    std::vector<std::size_t> combined(fields.size());
    std::iota(combined.begin(), combined.end(), 0);
    for (const Type type : {Type::Integer, Type::Integer, Type::Date}) fields.add({.name = "extra", .type = type});
    std::vector<Condition> keys;
    std::vector<Assignment> values;
    if (settings().use_hash) {
      keys.push_back({settings().hash_column, Comparison::Equal, {field(hash)}});
      values.push_back({settings().hash_column, field(hash)});
    }
    if (!settings().time_column.empty()) values.push_back({settings().time_column, field(now)});
    for (const std::size_t index : combined) {
      keys.push_back({settings().keys[index].column, Comparison::EqualOrBothNull, {index}});
      values.push_back({settings().keys[index].column, index});
    }
    if (settings().cache_size >= 0)
      cache_.emplace(exact_keys(fields, combined, conventions()), settings().cache_size, context().memory());
    spec_ = {make_layout(std::move(fields)),
             {{settings().key_column}, keys},
             {new_keys_->insert(values, field(technical_key))},
             make_layout(RowMeta({{.name = settings().key_column, .type = Type::Integer}}))};
  }

  void preload() {
    const Table& table = target_->table();
    std::vector<std::string> columns;
    for (const DimensionOptions::Key& key : settings().keys) columns.push_back(key.column);
    const std::string list = columns_sql(table.dialect(), columns);
    const auto cursor = connection().stream(fmt::format("SELECT {0}, MIN({1}) FROM {2} GROUP BY {0}", list,
                                                        table.dialect().quote(settings().key_column), table.name()),
                                            {}, settings().cache_size);
    // Converting the columns to other types could make different combinations one.
    const auto same_type = [](const ValueMeta& a, const ValueMeta& b) { return a.type == b.type; };
    if (!std::equal(combination_.fields().begin(), combination_.fields().end(), cursor->layout()->begin(), same_type))
      return;
    while (const auto rows = cursor->next()) {
      Selection all(rows->rows());
      std::iota(all.begin(), all.end(), 0);
      RowErrors errors;
      const Batch keys =
          gather_as(spec_.result, Projection(rows->fields(), {columns.size()}).of(*rows), all, conventions(), errors);
      errors.throw_first();
      cache_->add(*rows, keys, all);
      context().count(Counter::Input, static_cast<std::int64_t>(all.size()));
    }
  }

  /// combination-lookup-hash-and-replace
  Column hashes(const Batch& rows) const {
    ColumnBuilder sums(Type::Integer);
    for (std::size_t row = 0; row < rows.rows(); ++row) {
      std::int32_t sum = 0;
      for (const Column& column : rows.columns()) sum ^= java_hash(column, row, conventions());
      sums.append_cell<std::int64_t>(sum);
    }
    return sums.finish();
  }

  Plan plan(const Batch& input) override {
    if (!target_) {
      target_.emplace(connection(), table_name(settings().schema, settings().table), spec_, conventions());
      if (cache_ && settings().preload) preload();
    }
    const Batch combination = combination_.of(input);
    const Column nulls = Column::constant(Type::Integer, {}, input.rows());
    const Batch rows = combination.extended(
        spec_.fields, {nulls, settings().use_hash ? hashes(combination) : nulls,
                       Column::constant(Type::Date, Value::of_date(current_millis()), input.rows())});
    const Matches matches = cache_ ? cache_->find(rows, target_->lookup()) : target_->lookup().find(rows);
    Plan planned(*target_, rows);
    planned.note(matches);
    const Column& found = matches.values.column(0);
    for (std::size_t row = 0; row < rows.rows(); ++row) {
      planned.rows[row].changes = matches.has(row) ? 0 : 1;
      if (!found.is_null(row)) planned.rows[row].result = found.cells<std::int64_t>()[row];
    }
    return planned;
  }

  void before_writing(Plan& planned) override { new_keys_->assign(planned, field(technical_key)); }

  /// The cache knows a combination again even if its columns have rounded it.
  void after_writing(const Plan& planned) override {
    new_keys_->use_up(planned);
    if (!cache_) return;
    ColumnBuilder keys(Type::Integer);
    Selection inserted;
    for (const RowPlan& row : planned.rows) {
      if (row.writes()) inserted.push_back(keys.size());
      keys.append_cell(row.result.value_or(0));
    }
    cache_->add(planned.values, {spec_.result, {keys.finish()}, planned.rows.size()}, inserted);
  }

  Batch output(const Batch& input, const Column& results) override {
    std::vector<Column> columns;
    for (const std::size_t index : kept_)
      columns.push_back(index < input.columns().size() ? input.column(index) : results);
    return {output_layout(), std::move(columns), input.rows()};
  }

  std::optional<TechnicalKeys> new_keys_;
  Projection combination_;
  std::vector<std::size_t> kept_;
  TargetSpec spec_;
  std::optional<RowCache> cache_;
  std::optional<Target> target_;
};

}

SAMOVAR_STEP("CombinationLookup", CombinationLookup);

}
