#include "connection/parameters.h"

#include <arpa/inet.h>

#include <array>
#include <charconv>
#include <cmath>

#include "connection/results.h"
#include "samovar/error.h"
#include "samovar/expr/arithmetic.h"

namespace samovar::database {
namespace {

constexpr std::int64_t nanos_per_second = 1'000'000'000;

Column yes_or_no(const Column& flags) {
  ColumnBuilder letters(Type::String, flags.size());
  const auto cells = flags.cells<bool>();
  for (std::size_t row = 0; row < cells.size(); ++row) letters.cells<Text>()[row] = Text(cells[row] ? "Y" : "N");
  letters.inherit_nulls(flags);
  return letters.finish();
}

Column without_empty_texts(const Column& texts) {
  const auto cells = texts.cells<Text>();
  std::size_t row = 0;
  while (row < cells.size() && (!cells[row].empty() || texts.is_null(row))) ++row;
  if (row == cells.size()) return texts;
  ColumnBuilder kept(Type::String, cells.size());
  std::copy(cells.begin(), cells.end(), kept.cells<Text>().begin());
  kept.share_buffers(texts);
  for (row = 0; row < cells.size(); ++row) {
    if (cells[row].empty()) kept.set_null(row);
  }
  return kept.finish();
}

Column rounded(const Column& numbers, const ValueMeta& field) {
  // Most values have no more places than their field, and come back from scaling unchanged.
  const double factor = std::pow(10.0, field.precision);
  const auto cells = numbers.cells<double>();
  const auto is_round = [&](double value) {
    return std::abs(value) * factor < 1e15 && std::rint(value * factor) / factor == value;
  };
  if (field.precision <= 15 && std::all_of(cells.begin(), cells.end(), is_round)) return numbers;
  RowErrors errors;
  const Column places = Column::constant(Type::Integer, field.precision, numbers.size());
  Column result = round_places(numbers, places, Rounding::HalfEven, field.name, errors);
  errors.throw_first();
  return result;
}

template <class Number>
void append_number(std::string& out, Number value) {
  std::array<char, 32> text{};
  out.append(text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr);
}

void append_digits(std::string& out, char before, std::int64_t value, std::size_t width) {
  out.append(width + 1, before);
  for (auto digit = out.rbegin(); width > 0; --width, ++digit, value /= 10)
    *digit = static_cast<char>('0' + value % 10);
}

void append_double(std::string& out, double value) {
  if (std::isnan(value)) {
    out += "NaN";
  } else if (std::isinf(value)) {
    out += value > 0 ? "Infinity" : "-Infinity";
  } else {
    append_number(out, value);
  }
}

void append_time(std::string& out, WallTime time, bool day_only) {
  const CivilDate date = civil_date(time.day);
  const std::int64_t year = date.year_of_era();
  for (std::int64_t shown = year; shown < 1000; shown *= 10) out += '0';
  append_number(out, year);
  append_digits(out, '-', date.month, 2);
  append_digits(out, '-', date.day, 2);
  if (day_only) return;
  const std::int64_t seconds = time.nanos / nanos_per_second;
  append_digits(out, ' ', seconds / 3600, 2);
  append_digits(out, ':', seconds / 60 % 60, 2);
  append_digits(out, ':', seconds % 60, 2);
  if (time.nanos % nanos_per_second == 0) return;
  append_digits(out, '.', time.nanos % nanos_per_second / 1000, 6);
  while (out.back() == '0') out.pop_back();
}

void append_hex(std::string& out, std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  for (const unsigned char byte : bytes) out.append({digits[byte / 16], digits[byte % 16]});
}

void append_address(std::string& out, std::string_view bytes) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  inet_ntop(bytes.size() == 4 ? AF_INET : AF_INET6, bytes.data(), text.data(), text.size());
  out += text.data();
}

}

ParameterRules::ParameterRules(const RowMeta& fields, const Dialect& dialect, const Conventions& conventions)
    : empty_is_null_(conventions.empty_is_null) {
  std::vector<ValueMeta> bound(fields.begin(), fields.end());
  const bool one_zone = conventions.variables.is_on("KETTLE_COMPATIBILITY_DB_IGNORE_TIMEZONE");
  for (ValueMeta& field : bound) {
    given_.push_back(field.type);
    if (field.type == Type::None || (field.type == Type::Boolean && !dialect.supports_boolean))
      field.type = Type::String;
    if (field.type != Type::Date || one_zone) field.date_zone.clear();
    if (field.type == Type::Timestamp) field.precision = -1;
  }
  layout_ = make_layout(RowMeta(std::move(bound)));
}

Batch ParameterRules::apply(const Batch& values) const {
  if (!values.layout()) return {layout_, {}, 1};
  Layout layout = layout_;
  std::vector<Column> columns = values.columns();
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const ValueMeta& field = fields()[index];
    Column& column = columns[index];
    if (given_[index] == Type::None) column = column.retyped(Type::String);
    if (column.type() == Type::Boolean && field.type == Type::String) column = yes_or_no(column);
    if (column.type() == Type::String && empty_is_null_) column = without_empty_texts(column);
    if (column.type() == Type::Number && field.precision >= 0) column = rounded(column, field);
    if (const auto precise = precise_dates(column)) {
      column = *precise;
      RowMeta changed = *layout;
      changed[index].type = Type::Timestamp;
      layout = make_layout(std::move(changed));
    }
  }
  return {layout, std::move(columns), values.rows()};
}

ParameterColumn::ParameterColumn(const Batch& batch, std::size_t index, const TimeZone& session_zone)
    : column_(batch.column(index)),
      cells_(with_cell(type(), [&](auto cell) -> const void* { return column_.cells<decltype(cell)>().data(); })),
      nulls_(column_.validity()),
      day_only_(batch.fields()[index].precision == 1),
      zone_(batch.fields()[index].date_zone.empty() ? session_zone : TimeZone(batch.fields()[index].date_zone)) {}

ParameterColumn::ParameterColumn(ParameterColumn&& other) noexcept
    : column_(std::move(other.column_)),
      cells_(other.cells_),
      nulls_(other.nulls_),
      day_only_(other.day_only_),
      zone_(std::move(other.zone_)) {}

std::vector<ParameterColumn> ParameterColumn::all(const Batch& batch, const TimeZone& session_zone) {
  std::vector<ParameterColumn> columns;
  columns.reserve(batch.columns().size());
  for (std::size_t index = 0; index < batch.columns().size(); ++index) columns.emplace_back(batch, index, session_zone);
  return columns;
}

Timestamp ParameterColumn::instant(std::size_t row) const {
  if (type() == Type::Date) return timestamp_of(cell<std::int64_t>(row));
  const Timestamp time = cell<Timestamp>(row);
  const std::int64_t nanos = (time.nanos + 500) / 1000 * 1000;
  return {time.seconds + nanos / nanos_per_second, nanos % nanos_per_second};
}

WallTime ParameterColumn::wall(std::size_t row) {
  const Timestamp time = instant(row);
  const std::int64_t millis = millis_of(time);
  const std::int64_t wall = clock_.wall(millis);
  const std::int64_t nanos = floor_mod(wall, millis_per_day) * nanos_per_milli + time.nanos % nanos_per_milli;
  return {floor_div(wall, millis_per_day), day_only_ ? 0 : nanos, clock_.period(millis).offset};
}

void ParameterColumn::append_text(std::string& out, std::size_t row) {
  switch (type()) {
    case Type::Integer: return append_number(out, cell<std::int64_t>(row));
    case Type::Number: return append_double(out, cell<double>(row));
    case Type::BigNumber: out += Decimal(cell<DecimalCell>(row)).to_plain_string(); return;
    case Type::Boolean: out += cell<bool>(row) ? '1' : '0'; return;
    case Type::Date:
    case Type::Timestamp: return append_time(out, wall(row), day_only_);
    case Type::Binary: return append_hex(out, cell<Text>(row).view());
    case Type::InternetAddress: return append_address(out, cell<Text>(row).view());
    default: out += cell<Text>(row).view();
  }
}

}
