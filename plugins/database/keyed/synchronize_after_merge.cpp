#include <map>

#include "keyed/keyed_step.h"
#include "keyed/table_options.h"
#include "samovar/sdk/convert.h"

namespace samovar::database {
namespace {

struct SynchronizeSettings : TableOptions {
  struct Key : KeyOption {
    void declare(Options& options) {
      KeyOption::declare(options, {"STREAM_FIELD1", "TABLE_FIELD", "COMPARATOR", "STREAM_FIELD2"});
    }
  };
  struct Item : ValueOption {
    void declare(Options& options) {
      ValueOption::declare(options, "UPDATE_TABLE_FIELD", "STREAM_FIELD");
      declare_update(options, "UPDATE");
    }
  };
  std::vector<Key> keys;
  std::vector<Item> values;
  bool use_batch = false;
  bool look_up = false;
  bool table_in_field = false;
  std::string table_field;
  std::string operation_field;
  VarText on_insert;
  VarText on_update;
  VarText on_delete;

  void declare(Options& options) {
    TableOptions::declare(options, {.connection = "CONNECTION_NAME", .schema = "SHEMA_NAME"});
    options.add("use_batch", use_batch, "Has no effect: rows are batched wherever the result is the same.",
                "USE_BATCH_UPDATE");
    options.add("perform_lookup", look_up,
                "Whether the key of a row that is not inserted must exist, and an unchanged row is skipped.",
                "PERFORM_LOOKUP");
    options.add("tablename_in_field", table_in_field, "Whether each row names its table.", "TABLE_NAME_IN_FIELD");
    options.add("tablename_field", table_field, "The field that names the table.", "TABLE_NAME_FIELD");
    options.add("operation_order_field", operation_field, "The field that says what to do.", "OPERATION_ORDER_FIELD");
    options.add("order_insert", on_insert, "Its value for an insert.", "ORDER_INSERT");
    options.add("order_update", on_update, "Its value for an update.", "ORDER_UPDATE");
    options.add("order_delete", on_delete, "Its value for a delete.", "ORDER_DELETE");
    options.list("lookup/key", keys, "The conditions that find the rows to update or delete.");
    options.list("lookup/value", values, "The columns to write.");
  }
};

/// A field that every row must have a text in.
class RequiredText {
 public:
  RequiredText(const RowMeta& fields, const std::string& name, const Conventions& conventions)
      : index_(fields.index_of(name)), to_text_(fields[index_], Type::String, conventions) {}

  /// The texts up to the first row that has none. Throws if that is the first: no error hop takes it.
  Column leading(const Batch& rows) const {
    RowErrors errors;
    const Column texts = to_text_.convert(rows.column(index_), errors);
    const auto cells = texts.cells<Text>();
    const auto count = std::find(cells.begin(), cells.end(), Text{}) - cells.begin();
    if (count == 0) fail(ErrorKind::Failure, "the field {} is empty", quote(rows.fields()[index_].name));
    return texts.slice(0, count);
  }

 private:
  std::size_t index_;
  Converter to_text_;
};

class SynchronizeAfterMerge : public WithSettings<SynchronizeSettings, KeyedStep> {
 public:
  static constexpr StepTraits traits{.title = "Synchronize after merge",
                                     .summary = "Inserts, updates or deletes in a table, as a field of each row says.",
                                     .error_code = "SUYNC001",
                                     .writes = true};

  SynchronizeAfterMerge(const Settings& settings, StepContext& context) : WithSettings(settings, context) {
    // synchronize-lookup-and-error-hop
    set_up(settings.connection,
           {.commit_size = settings.commit(context), .looks_up = settings.look_up, .passes_rejected = true});
  }

  std::optional<RowMeta> bind(Binding& binding) override {
    const RowMeta& fields = binding.input();
    operations_.emplace(fields, settings().operation_field, conventions());
    if (settings().table_in_field) tables_.emplace(fields, settings().table_field, conventions());
    const std::vector<Condition> keys =
        settings().keys.empty() ? std::vector<Condition>() : bind_keys(settings().keys, fields);
    const BoundValues values = BoundValues::of(settings().values, fields);
    use_fields(fields_of(keys));
    use_fields(fields_of(values.inserted));
    compared_ = values.updated;
    spec_ = {make_layout(fields),
             {columns_of(compared_), keys},
             {{Change::Kind::Insert, values.inserted},
              {Change::Kind::Update, compared_, keys},
              {Change::Kind::Delete, {}, keys}}};
    return fields;
  }

 private:
  static constexpr std::uint8_t insert = 1;
  static constexpr std::uint8_t update = 2;
  static constexpr std::uint8_t remove = 4;
  /// Each holds prepared statements.
  static constexpr std::size_t most_tables = 256;

  struct Destination {
    std::optional<Target> target;
    std::optional<ChangeTest> test;
  };

  Destination& destination(const std::string& table) {
    if (destinations_.size() == most_tables && !destinations_.contains(table)) destinations_.clear();
    Destination& found = destinations_[table];
    if (!found.target) {
      found.target.emplace(connection(), table, spec_, conventions());
      found.test.emplace(compared_, 0, ChangeTest::Rules::Field, conventions());
    }
    return found;
  }

  /// The table of the first row. `rows` is cut where another table begins.
  std::string leading_table(Batch& rows) {
    if (!tables_) return table_name(settings().schema, settings().table);
    const Column names = tables_->leading(rows);
    const auto cells = names.cells<Text>();
    rows = rows.slice(0, std::find_if(cells.begin(), cells.end(), [&](const Text& name) { return name != cells[0]; }) -
                             cells.begin());
    const Dialect& dialect = connection().dialect();
    return dialect.table(context().expand(settings().schema), dialect.checked_name(cells[0].view()));
  }

  std::uint8_t changes_for(std::string_view operation) const {
    if (operation == on_insert_) return insert;
    if (operation == on_update_) return update;
    return operation == on_delete_ ? remove : 0;
  }

  Plan plan(const Batch& window) override {
    const Column operations = operations_->leading(window);
    Batch rows = window.slice(0, operations.size());
    Destination& to = destination(leading_table(rows));
    Plan planned(*to.target, rows);
    Selection sought;
    for (std::uint32_t row = 0; row < rows.rows(); ++row) {
      const std::uint8_t changes = planned.rows[row].changes = changes_for(operations.cells<Text>()[row].view());
      if (changes == insert || (changes == 0 && !settings().look_up)) continue;
      require_keys(spec_.select.keys.size());
      if (settings().look_up) sought.push_back(row);
    }
    if (!sought.empty()) check_with_table(to, sought, planned);
    return planned;
  }

  void check_with_table(Destination& to, const Selection& sought, Plan& planned) const {
    const Batch rows = gather(planned.values, sought);
    Matches matches = to.target->lookup().find(rows);
    const std::vector<std::uint8_t> differs = to.test->differences(rows, matches);
    for (RowError& error : matches.errors.first_per_row()) planned.rows[sought[error.row]].error = error;
    for (std::size_t index = 0; index < sought.size(); ++index) {
      RowPlan& row = planned.rows[sought[index]];
      row.was_read = true;
      if (row.changes == update && differs[index] == 0) row.changes = 0;
      if (!matches.has(index) && !row.error) row.error = missing_key(*to.target, spec_.select.keys, rows, index);
    }
  }

  std::string on_insert_ = context().expand(settings().on_insert);
  std::string on_update_ = context().expand(settings().on_update);
  std::string on_delete_ = context().expand(settings().on_delete);
  std::optional<RequiredText> operations_;
  std::optional<RequiredText> tables_;
  std::vector<Assignment> compared_;
  TargetSpec spec_;
  std::map<std::string, Destination> destinations_;
};

}

SAMOVAR_STEP("SynchronizeAfterMerge", SynchronizeAfterMerge);

}
