#include <algorithm>
#include <array>

#include "keyed/reader.h"
#include "samovar/expr/combine.h"
#include "samovar/sdk/calendar.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/step.h"

namespace samovar::database {
namespace {

struct ReturnOption {
  std::string column;
  std::string name;
  std::string fallback;
  Type type = Type::None;

  void declare(Options& options) {
    options.add("name", column, "The column to return.");
    options.add("rename", name, "The new field's name, if not the column's.");
    options.add("default", fallback, "Its value when no row matches.");
    options.add("type", type, "Its type, if KETTLE_COMPATIBILITY_DB_LOOKUP_USE_FIELDS_RETURN_TYPE_CHOSEN_IN_UI is on.");
  }
};

struct DbLookupSettings {
  std::string connection;
  VarText schema;
  VarText table;
  std::vector<KeyOption> keys;
  std::vector<ReturnOption> returns;
  std::string order_by;
  bool cache = false;
  bool load_all = false;
  int cache_size = 0;
  bool must_be_one = false;
  bool drop_misses = false;

  void declare(Options& options) {
    declare_connection(options, connection, {});
    options.add("cache", cache, "Whether found rows are remembered, if all conditions are = or IS NULL.");
    options.add("cache_load_all", load_all,
                "Whether the cache is the whole table, whose keys the engine compares exactly.");
    options.add("cache_size", cache_size, "How many rows to remember; 0 leaves it to the memory budget.");
    options.add("lookup/schema", schema, "The table's schema.");
    options.add("lookup/table", table, "The table.");
    options.add("lookup/orderby", order_by, "The SQL order in which the first of several matches is taken.");
    options.add("lookup/fail_on_multiple", must_be_one, "Whether several matches are an error.");
    options.add("lookup/eat_row_on_failure", drop_misses, "Whether a row without a match is dropped.");
    options.list("lookup/key", keys, "The conditions that find a row.");
    options.list("lookup/value", returns, "The fields to add.");
  }
};

/// Under one of Spoon's masks without a time of day, a Date key is sought without its own.
bool is_day_key(const ValueMeta& field) {
  constexpr std::array<std::string_view, 9> masks{"yyyy/MM/dd", "yyyy-MM-dd", "yyyyMMdd",   "MM/dd/yyyy", "MM-dd-yyyy",
                                                  "MM/dd/yy",   "MM-dd-yy",   "dd/MM/yyyy", "dd-MM-yyyy"};
  return field.type == Type::Date && std::find(masks.begin(), masks.end(), field.mask) != masks.end();
}

Column midnights(const Column& dates, const TimeZone& zone) {
  WallClock clock(zone);
  ColumnBuilder days(Type::Date, dates.size());
  const auto cells = dates.cells<std::int64_t>();
  std::transform(cells.begin(), cells.end(), days.cells<std::int64_t>().begin(),
                 [&](std::int64_t instant) { return clock.instant(clock.day(instant) * millis_per_day); });
  days.inherit_nulls(dates);
  return days.finish();
}

Column with_fallback(const Column& values, const Value& fallback, const Matches& matches) {
  if (fallback.is_null()) return values;
  Selection misses(values.size());
  for (std::size_t row = 0; row < misses.size(); ++row) misses[row] = matches.has(row) ? no_row : 0;
  return coalesce(values, gather(Column::constant(values.type(), fallback, 1), misses));
}

class DbLookup : public ConnectedStep<DbLookupSettings> {
 public:
  static constexpr StepTraits traits{
      .title = "Database lookup",
      .summary = "Adds fields from the first row of a table that matches each row's keys.",
      .error_code = "DBLOOKUPD001"};
  using ConnectedStep::ConnectedStep;

  void open() override { connection().open(); }

  std::optional<RowMeta> bind(Binding& binding) override {
    Select select{{}, bind_keys(settings().keys, binding.input()), settings().order_by, settings().must_be_one};
    if (!connection().is_open()) return {};
    Table table(connection(), dialect().table(context().expand(settings().schema), context().expand(settings().table)));
    const Layout columns = table.describe();
    bind_key_types(select.keys, binding.input(), *columns);
    RowMeta output = binding.input();
    RowMeta result;
    for (const ReturnOption& option : settings().returns) {
      const ValueMeta field = returned_field(option, *columns);
      select.columns.push_back(option.column);
      fallbacks_.push_back(option.fallback.empty()
                               ? Value()
                               : Converter({.name = field.name}, field.type, conventions()).convert(option.fallback));
      result.add(field);
      output.add(field);
    }
    const Reader::Caching chosen = caching(select.keys);
    reader_.emplace(std::move(table), key_layout_, std::move(select), make_layout(std::move(result)), chosen,
                    context());
    return output;
  }

  void run(Streams& streams) override {
    while (const auto input = take_ready(streams, context(), context().batch_rows())) {
      RowErrors errors;
      const Batch keys = keys_of(*input, errors);
      const Matches matches = reader_->find(keys);
      add_errors(keys, matches, errors);
      std::vector<Column> added = matches.values.columns();
      for (std::size_t index = 0; index < added.size(); ++index)
        added[index] = with_fallback(added[index], fallbacks_[index], matches);
      streams.screen(*input, errors, [&](Selection rows) {
        if (settings().drop_misses) std::erase_if(rows, [&](std::uint32_t row) { return !matches.has(row); });
        streams.put(filter(input->extended(output_layout(), added), rows));
      });
    }
  }

 private:
  struct KeyField {
    std::size_t index;
    Converter to_column_type;
    bool is_day;
  };

  /// Each key takes its column's type, and the conditions are bound to a batch of the keys alone.
  void bind_key_types(std::vector<Condition>& keys, const RowMeta& input, const RowMeta& columns) {
    std::vector<ValueMeta> fields;
    for (Condition& key : keys) {
      const Type type = columns[columns.index_of(bare_name(key.column))].type;
      for (std::size_t& index : key.fields) {
        const bool is_day = is_day_key(input[index]) && &index == key.fields.data();
        key_fields_.push_back({index, Converter(input[index], type, conventions()), is_day});
        fields.emplace_back(input[index]).type = type;
        index = fields.size() - 1;
      }
    }
    key_layout_ = make_layout(RowMeta(std::move(fields)));
  }

  ValueMeta returned_field(const ReturnOption& option, const RowMeta& columns) const {
    const bool as_declared =
        conventions().variables.is_on("KETTLE_COMPATIBILITY_DB_LOOKUP_USE_FIELDS_RETURN_TYPE_CHOSEN_IN_UI");
    const auto column = columns.find(bare_name(option.column));
    ValueMeta field{.type = option.type == Type::None ? Type::String : option.type};
    // Only with another type does the field take the column's length too.
    if (column && columns[*column].type != option.type && (!as_declared || option.type == Type::None))
      field = columns[*column];
    field.name = option.name.empty() ? option.column : option.name;
    return field;
  }

  Reader::Caching caching(const std::vector<Condition>& keys) const {
    const bool exact = std::all_of(keys.begin(), keys.end(), [](const Condition& key) {
      return key.comparison == Comparison::Equal || key.comparison == Comparison::IsNull;
    });
    Reader::Caching chosen{.size = {}, .load_all = settings().cache && settings().load_all};
    if (settings().cache && exact) chosen.size = std::max(settings().cache_size, 0);
    return chosen;
  }

  Batch keys_of(const Batch& input, RowErrors& errors) const {
    std::vector<Column> columns;
    for (const KeyField& key : key_fields_) {
      const Column& values = input.column(key.index);
      columns.push_back(
          key.to_column_type.convert(key.is_day ? midnights(values.resolve(errors), zone_) : values, errors));
    }
    return {key_layout_, std::move(columns), input.rows()};
  }

  /// Only a row's first error counts.
  void add_errors(const Batch& keys, const Matches& matches, RowErrors& errors) const {
    for (const RowError& error : matches.errors.list()) errors.add(error);
    if (settings().drop_misses || !context().has_error_hop()) return;
    for (std::size_t row = 0; row < keys.rows(); ++row) {
      if (!matches.has(row))
        errors.add({.row = row, .message = reader_->lookup().describe_miss(keys, row), .code = "DBL001"});
    }
  }

  TimeZone zone_{conventions().zone};
  std::vector<KeyField> key_fields_;
  Layout key_layout_;
  Row fallbacks_;
  std::optional<Reader> reader_;
};

}

SAMOVAR_STEP("DBLookup", DbLookup);

}
