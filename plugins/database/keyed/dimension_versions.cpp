#include "keyed/dimension_versions.h"

#include "samovar/error.h"
#include "samovar/execution.h"
#include "samovar/expr/combine.h"
#include "samovar/sdk/log_tables.h"

namespace samovar::database {
namespace {

using Role = DimensionSettings::Role;
using Start = DimensionSettings::Start;

constexpr std::uint8_t insert = 1;
constexpr std::uint8_t end_old = 2;
constexpr std::uint8_t overwrite = 4;
constexpr std::uint8_t punch = 8;

Column dates(const Value& date, const Batch& rows) { return Column::constant(Type::Date, date, rows.rows()); }

Value new_year(int year, std::int64_t offset, const Conventions& conventions) {
  const TimeZone zone(conventions.zone);
  return Value::of_date(WallClock(zone).instant(day_of(year, 1, 1) * millis_per_day + offset));
}

}

DimensionVersions::DimensionVersions(const DimensionSettings& settings, const RowMeta& fields, TechnicalKeys& new_keys,
                                     StepContext& context)
    : settings_(settings),
      new_keys_(new_keys),
      context_(context),
      input_size_(fields.size() - 1),
      earliest_(new_year(settings.min_year, 0, context.conventions())),
      latest_(new_year(settings.max_year + 1, -1, context.conventions())) {
  bind_changes(fields);
  used_fields_ = fields_of(compared_);
  for (const std::size_t key : fields_of(bind_keys(settings.keys, fields))) used_fields_.push_back(key);
  if (settings.start() == Start::Field) {
    const std::size_t index = used_fields_.emplace_back(fields.index_of(settings.start_field));
    start_field_.emplace(index, Converter(fields[index], Type::Date, context.conventions()));
  }
  RowMeta all = fields;
  for (const Type type : {Type::Integer, Type::Integer, Type::Integer, Type::Date, Type::Date, Type::Date, Type::Date,
                          Type::Boolean, Type::Boolean}) {
    all.add({.name = "extra", .type = type});
  }
  spec_.fields = make_layout(std::move(all));
  spec_.select = {{settings.key_column, settings.version_column}, settings.version_keys(fields, field(date))};
  for (const Assignment& value : compared_) spec_.select.columns.push_back(value.column);
  test_.emplace(compared_, 2, ChangeTest::Rules::Field, context.conventions());
}

void DimensionVersions::bind_changes(const RowMeta& fields) {
  const std::vector<Condition> natural = bind_keys(settings_.keys, fields);
  std::vector<Assignment> inserted{{settings_.version_column, field(version)},
                                   {settings_.from_column, field(from)},
                                   {settings_.to_column, field(to)}};
  for (const Condition& key : natural) inserted.push_back({key.column, key.fields[0]});
  Change ending{Change::Kind::Update, {{settings_.to_column, field(old_to)}}, natural};
  ending.keys.push_back({settings_.version_column, Comparison::Equal, {field(old_version)}});
  Change overwriting{Change::Kind::Update, {}, {{settings_.key_column, Comparison::Equal, {field(technical_key)}}}};
  Change punching{Change::Kind::Update, {}, natural};

  for (const DimensionSettings::Attribute& attribute : settings_.attributes) {
    const Role role = attribute.role();
    const std::string& column = attribute.column;
    if (role == Role::TimeWritten || role == Role::TimeInserted) inserted.push_back({column, field(now)});
    if (role == Role::TimeWritten || role == Role::TimeUpdated) {
      ending.values.push_back({column, field(now)});
      overwriting.values.push_back({column, field(date)});
      punching.values.push_back({column, field(now)});
    } else if (role == Role::LastVersion) {
      inserted.push_back({column, field(yes)});
      ending.values.push_back({column, field(no)});
    } else if (role != Role::TimeInserted) {
      const Assignment value{column, fields.index_of(attribute.field)};
      for (auto* list : {&compared_, &inserted, &overwriting.values}) list->push_back(value);
      if (role == Role::PunchThrough) punching.values.push_back(value);
      effects_.push_back(role == Role::NewVersion ? insert | end_old
                                                  : overwrite | (role == Role::PunchThrough ? punch : 0));
    }
  }
  spec_.changes = {new_keys_.insert(inserted, field(technical_key)), ending, overwriting, punching};
}

void DimensionVersions::open(Connection& connection, const std::string& table) {
  target_.emplace(connection, table, spec_, context_.conventions());
  if (context_.copy() == 0) new_keys_.add_unknown_row(target_->table(), settings_.version_column);
}

/// Where the new version starts, and where the old one ends (dimension-start-date-alternatives).
std::pair<Column, Column> DimensionVersions::boundaries(const Batch& rows, const Matches& matches,
                                                        const Column& time) const {
  const Column& row_dates = rows.column(field(date));
  if (start_field_) {
    RowErrors errors;
    const Column given = start_field_->second.convert(rows.column(start_field_->first), errors);
    errors.throw_first();
    return {given, given};
  }
  if (settings_.start() == Start::RowDate) return {row_dates, time};
  if (settings_.start() == Start::Null) return {dates({}, rows), dates({}, rows)};
  if (settings_.start() == Start::RunStart) {
    return {dates(Value::of_date(run_record(context_.execution()).start_date), rows),
            dates(Value::of_date(context_.execution().start_time()), rows)};
  }
  Selection known(rows.rows());
  for (std::uint32_t row = 0; row < known.size(); ++row) known[row] = matches.has(row) ? row : no_row;
  return {coalesce(gather(row_dates, known), dates(earliest_, rows)), row_dates};
}

Batch DimensionVersions::with_extras(const Batch& rows, const Matches& matches) const {
  const auto found = [&](std::size_t index) {
    if (!matches.values.layout()) return Column::constant(Type::Integer, {}, rows.rows());
    RowErrors errors;
    Column integers = Converter(matches.values.fields()[index], Type::Integer, context_.conventions())
                          .convert(matches.values.column(index), errors);
    errors.throw_first();
    return integers;
  };
  const Column old_versions = found(1);
  ColumnBuilder versions(Type::Integer);
  for (const std::int64_t old : old_versions.cells<std::int64_t>()) versions.append_cell(old + 1);
  const Column time = dates(Value::of_date(current_millis()), rows);
  const auto [start, old_end] = boundaries(rows, matches, time);
  return rows.extended(spec_.fields, {found(0), versions.finish(), old_versions, start, dates(latest_, rows), old_end,
                                      time, Column::constant(Type::Boolean, true, rows.rows()),
                                      Column::constant(Type::Boolean, false, rows.rows())});
}

Plan DimensionVersions::plan(const Batch& rows) {
  Matches matches = target_->lookup().find(rows);
  const std::vector<std::uint8_t> effects = test_->differences(rows, matches, effects_);
  Plan planned(*target_, with_extras(rows, matches));
  planned.note(matches);
  const Column& keys = planned.values.column(field(technical_key));
  for (std::size_t index = 0; index < rows.rows(); ++index) {
    RowPlan& row = planned.rows[index];
    row.changes = matches.has(index) ? effects[index] : insert;
    if ((row.changes & insert) != 0) row.changes &= ~overwrite;
    if (!keys.is_null(index)) row.result = keys.cells<std::int64_t>()[index];
    if ((row.changes & end_old) != 0 && planned.values.column(field(old_version)).is_null(index)) {
      row.error = {index, "",
                   fmt::format("the row with the technical key {} has no version number", row.result.value_or(0))};
    }
  }
  return planned;
}

}
