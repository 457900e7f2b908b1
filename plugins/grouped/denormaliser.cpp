#include "aggregate_set.h"
#include "columns.h"
#include "runs.h"
#include "samovar/sdk/key_table.h"
#include "samovar/sdk/plain_text.h"
#include "samovar/sdk/step.h"

namespace samovar::grouped {
namespace {

struct TargetSettings {
  std::string source;
  VarText key;
  ValueMeta field{.type = Type::None};
  std::string null_text;
  Aggregation aggregation = Aggregation::LastRow;

  void declare(Options& options) {
    using enum Aggregation;
    options.add("field_name", source, "The field that holds the value.", "NAME");
    options.add("key_value", key, "The value of the key field in the rows that feed this target.", "KEY_VALUE");
    options.add("target_name", field.name, "The name of the new field.", "TARGET_NAME");
    options.add("target_type", field.type, "The type that values are converted to.", "TARGET_TYPE");
    options.add("target_format", field.mask, "Its mask, which also reads dates from text.", "TARGET_FORMAT");
    options.add("target_length", field.length, "Its length, or -1.", "TARGET_LENGTH");
    options.add("target_precision", field.precision, "Its precision, or -1.", "TARGET_PRECISION");
    options.add("target_decimal_symbol", field.decimal_symbol, "Its decimal symbol.", "TARGET_DECIMAL");
    options.add("target_grouping_symbol", field.grouping_symbol, "Its grouping symbol.", "TARGET_GROUP");
    options.add("target_currency_symbol", field.currency_symbol, "Its currency symbol.", "TARGET_CURRENCY");
    options.add("target_null_string", null_text, "A value with this text, in any case, counts as null.");
    options.choice("target_aggregation_type", aggregation,
                   {{"-", LastRow},
                    {"SUM", Sum},
                    {"AVERAGE", Average},
                    {"MIN", Min},
                    {"MAX", Max},
                    {"COUNT_ALL", CountRows},
                    {"CONCAT_COMMA", JoinWithNulls},
                    {"Minimum", Min},
                    {"Maximum", Max},
                    {"Number of Values", CountRows},
                    {"Concatenate strings separated by ,", JoinWithNulls}},
                   "How to combine several values of a group; by default the last wins.", "TARGET_AGGREGATION");
  }
};

struct DenormaliserSettings {
  std::string key_field;
  std::vector<std::string> group_fields;
  std::vector<TargetSettings> targets;

  void declare(Options& options) {
    options.add("key_field", key_field, "The field whose value chooses the targets of a row.");
    options.list("group/field", "name", group_fields, "The fields whose runs of equal values become one row.");
    options.list("fields/field", targets, "The new fields.");
  }
};

/// One new field: the aggregate of the values in the rows that have its key.
class Target {
 public:
  Target(const TargetSettings& settings, const ValueMeta& input, StepContext& context)
      : settings_(settings), field_(settings.field), nulls_(context.variables()) {
    const Conventions& conventions = context.conventions();
    if (field_.type == Type::None) fail(ErrorKind::Invalid, "the target field {} has no type", quote(field_.name));
    if (field_.type == Type::Timestamp && settings.aggregation == Aggregation::Sum) {
      fail(ErrorKind::Invalid, "the Timestamp field {} cannot be a sum", quote(field_.name));
    }
    if (!settings.null_text.empty()) as_text_.emplace(input, conventions);

    // Counts need no value, and numbers or dates do not rank as their texts do: those convert afterwards.
    const Aggregation kind = settings.aggregation;
    const bool ranks = kind == Aggregation::Min || kind == Aggregation::Max;
    const bool converts_first = kind != Aggregation::CountRows && !(ranks && field_.type == Type::String);
    ValueMeta subject = input;
    if (is_temporal(field_.type) && !field_.mask.empty()) subject.mask = field_.mask;
    if (converts_first && subject.type != field_.type) {
      before_.emplace(subject, field_.type, conventions);
      subject = field_;
    }
    aggregate_.emplace(rule(), subject, context);
    if (aggregate_->type() != field_.type) {
      after_.emplace(ranks ? subject : ValueMeta{.name = field_.name, .type = aggregate_->type()}, field_.type,
                     conventions);
    }
  }

  const ValueMeta& field() const { return field_; }

  void add(Column values, Groups groups) {
    if (as_text_) values = without_null_text(values);
    aggregate_->add(before_ ? converted(*before_, values) : values, groups);
  }

  Column finish(std::size_t groups) {
    Column results = aggregate_->finish(groups);
    // The minimum starts as null, and under this rule nothing is less (aggregation-min-null-is-valued).
    if (settings_.aggregation == Aggregation::Min && nulls_.null_is_least)
      results = Column::constant(results.type(), {}, groups);
    return nulls_.settled(after_ ? converted(*after_, results) : results, field_.name);
  }

 private:
  AggregateRule rule() const {
    if (settings_.aggregation == Aggregation::Sum && field_.type == Type::String) return {.kind = Aggregation::Join};
    return {.kind = settings_.aggregation, .separator = ","};
  }

  Column without_null_text(const Column& values) const {
    const Column texts = as_text_->format(values);
    const auto cells = texts.cells<Text>();
    Selection rows(cells.size());
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
      rows[row] = compare_ignoring_case(cells[row].view(), settings_.null_text) == 0 ? no_row : row;
    }
    return gather(values, rows);
  }

  const TargetSettings& settings_;
  ValueMeta field_;
  NullRules nulls_;
  std::optional<Formatter> as_text_;
  std::optional<Converter> before_;
  std::optional<Aggregate> aggregate_;
  std::optional<Converter> after_;
};

class Denormaliser final : public WithSettings<DenormaliserSettings>, private RunConsumer {
 public:
  using WithSettings::WithSettings;
  static constexpr StepTraits traits{
      .title = "Row denormaliser",
      .summary = "Turns each run of key and value rows into one row with a field for each key.",
      .single_copy = true};

  std::optional<RowMeta> bind(Binding& binding) override {
    const RowMeta& input = binding.input();
    const Indexes groups = input.indexes_of(settings().group_fields);
    runs_.emplace(KeyEncoder(input, groups, conventions()), groups);
    key_ = input.index_of(settings().key_field);
    key_text_.emplace(input[key_], conventions());
    for (const TargetSettings& target : settings().targets) {
      sources_.push_back(input.index_of(target.source));
      if (sources_.back() == key_)
        fail(ErrorKind::Invalid, "the key field {} cannot also be a value field", quote(target.source));
      targets_.emplace_back(target, input[sources_.back()], context());
      const std::string key = context().expand(target.key);
      key_ids_.push_back(keys_.insert(Text(key)));
    }
    Indexes removed = sources_;
    removed.push_back(key_);
    kept_ = all_but(removed, input.size());
    RowMeta output = fields_at(input, kept_);
    for (const Target& target : targets_) output.add(target.field());
    return output;
  }

  void run(Streams& streams) override {
    output_ = &streams;
    split_runs(streams, *runs_, *this);
  }

 private:
  void add(const Batch& rows, Groups groups) override {
    const Column texts = key_text_->format(rows.column(key_));
    const auto cells = texts.cells<Text>();
    const Selection ids = keys_.find(cells);
    std::vector<Selection> rows_of(keys_.size());
    std::vector<Selection> groups_of(keys_.size());
    for (std::uint32_t row = 0; row < ids.size(); ++row) {
      if (ids[row] == no_row || cells[row].empty()) continue;
      rows_of[ids[row]].push_back(row);
      groups_of[ids[row]].push_back(groups.ids[row]);
    }
    for (std::size_t i = 0; i < targets_.size(); ++i) {
      const std::uint32_t id = key_ids_[i];
      if (!rows_of[id].empty())
        targets_[i].add(gather(rows.column(sources_[i]), rows_of[id]), {groups_of[id], groups.count});
    }
  }

  void complete(const Batch& last_rows) override {
    std::vector<Column> columns = columns_at(last_rows, kept_);
    for (Target& target : targets_) columns.push_back(target.finish(last_rows.rows()));
    output_->put(Batch(output_layout(), std::move(columns), last_rows.rows()));
  }

  std::optional<RunKeys> runs_;
  std::size_t key_ = 0;
  std::optional<PlainFormatter> key_text_;
  KeyTable keys_;
  Indexes kept_;
  std::vector<Target> targets_;
  Indexes sources_;    ///< For each target.
  Selection key_ids_;  ///< For each target.
  Output* output_ = nullptr;
};

}

SAMOVAR_STEP("Denormaliser", Denormaliser);

}
