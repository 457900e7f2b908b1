#include "keyed/dimension_versions.h"
#include "keyed/keyed_step.h"
#include "keyed/reader.h"
#include "samovar/execution.h"
#include "samovar/expr/combine.h"
#include "samovar/sdk/counting.h"

namespace samovar::database {
namespace {

class DimensionLookup : public WithSettings<DimensionSettings, KeyedStep> {
 public:
  static constexpr StepTraits traits{
      .title = "Dimension lookup / update",
      .summary = "Adds the technical key of a slowly changing dimension, and can maintain its versions.",
      .writes = true};

  DimensionLookup(const Settings& settings, StepContext& context) : WithSettings(settings, context) {
    set_up(settings.connection, {settings.update ? settings.commit_size : 0});
    new_keys_.emplace(settings, connection(), context);
  }

  std::optional<RowMeta> bind(Binding& binding) override {
    std::vector<ValueMeta> untrimmed(binding.input().begin(), binding.input().end());
    for (ValueMeta& field : untrimmed) field.trim = Trim::None;
    RowMeta output(std::move(untrimmed));
    RowMeta dated = output;
    dated.add({.name = "date of the row", .type = Type::Date});
    dated_ = make_layout(std::move(dated));
    // As in Kettle, a name that the rows lack means no field.
    date_field_ = settings().date_field.empty() ? std::nullopt : output.find(settings().date_field);
    if (date_field_) to_date_.emplace(output[*date_field_], Type::Date, conventions());
    ValueMeta key =
        counter_field(settings().key_name.empty() ? settings().key_column : settings().key_name, conventions());
    key.length = 9;
    output.add(key);
    if (!settings().update) return bind_reader(std::move(output), key);
    versions_.emplace(settings(), *dated_, *new_keys_, context());
    use_fields(versions_->used_fields());
    return output;
  }

  void run(Streams& streams) override {
    if (settings().update) return KeyedStep::run(streams);
    while (const auto input = take_ready(streams, context(), context().batch_rows())) {
      RowErrors errors;
      const Matches matches = reader_->find(with_dates(*input, errors));
      for (const RowError& error : matches.errors.list()) errors.add(error);
      std::vector<Column> added = matches.values.columns();
      added[0] = coalesce(added[0], Column::constant(Type::Integer, new_keys_->unknown_key(), input->rows()));
      streams.put_screened(input->extended(output_layout(), added), *input, errors);
    }
  }

 private:
  std::optional<RowMeta> bind_reader(RowMeta output, const ValueMeta& key) {
    Select select{{settings().key_column}, settings().version_keys(*dated_, dated_->size() - 1)};
    if (!connection().is_in_use()) return {};
    Table table(connection(), table_name(settings().schema, settings().table));
    const Layout columns = table.describe();
    RowMeta result({key});
    for (const DimensionSettings::Attribute& attribute : settings().attributes) {
      ValueMeta field = (*columns)[columns->index_of(bare_name(attribute.column))];
      if (!attribute.field.empty()) field.name = attribute.field;
      select.columns.push_back(attribute.column);
      result.add(field);
      output.add(field);
    }
    Reader::Caching caching{.size = {}, .load_all = settings().preload};
    if (settings().cache_size >= 0) caching.size = settings().cache_size;
    reader_.emplace(std::move(table), dated_, std::move(select), make_layout(std::move(result)), caching, context());
    return output;
  }

  Batch with_dates(const Batch& rows, RowErrors& errors) const {
    if (!date_field_) {
      return rows.extended(
          dated_, {Column::constant(Type::Date, Value::of_date(context().execution().start_time()), rows.rows())});
    }
    const Column dates = to_date_->convert(rows.column(*date_field_), errors);
    for (std::size_t row = 0; row < dates.size(); ++row) {
      if (dates.is_null(row))
        errors.add(row, settings().date_field, fmt::format("the date field {} is null", quote(settings().date_field)));
    }
    return rows.extended(dated_, {dates});
  }

  Plan plan(const Batch& rows) override {
    if (!versions_->is_open()) versions_->open(connection(), table_name(settings().schema, settings().table));
    RowErrors errors;
    Plan planned = versions_->plan(with_dates(rows, errors));
    for (const RowError& error : errors.first_per_row()) planned.rows[error.row].error = error;
    return planned;
  }

  void before_writing(Plan& planned) override { versions_->assign_keys(planned); }
  void after_writing(const Plan& planned) override { new_keys_->use_up(planned); }

  Batch output(const Batch& input, const Column& results) override {
    return input.extended(output_layout(), {results});
  }

  std::optional<TechnicalKeys> new_keys_;
  Layout dated_;  ///< The input's fields, and the date that a row is about.
  std::optional<std::size_t> date_field_;
  std::optional<Converter> to_date_;
  std::optional<DimensionVersions> versions_;
  std::optional<Reader> reader_;
};

}

SAMOVAR_STEP("DimensionLookup", DimensionLookup);

}
