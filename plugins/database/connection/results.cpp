#include "connection/results.h"

#include <arpa/inet.h>

#include <array>
#include <charconv>

#include "connection/parameters.h"
#include "samovar/error.h"
#include "samovar/sdk/encoding.h"
#include "samovar/sdk/strings.h"

namespace samovar::database {
namespace {

using Kind = ResultColumn::Kind;

ValueMeta sized(Type type, int length = -1, int precision = -1) {
  return {.type = type, .length = length, .precision = precision};
}

ValueMeta decimal_field(const ResultColumn& column, const Dialect& dialect) {
  const int length = column.precision >= 126 ? -1 : column.precision;
  const int scale = column.scale >= 126 ? -1 : column.scale;
  const bool oracle = dialect.family == Family::Oracle;
  if (oracle && length == 38 && scale == 0 && !dialect.strict_big_numbers) return sized(Type::Integer, length, 0);
  if (length <= 0 && scale <= 0 && dialect.family != Family::Sqlite) return sized(Type::BigNumber);
  if (scale == 0 && length > 0) return sized(length <= 18 ? Type::Integer : Type::BigNumber, length, 0);
  // A precision of 0 would round the values when they are written.
  if (length == 0 && scale == 0) return sized(Type::Number);
  return sized(length > 15 || scale > 15 ? Type::BigNumber : Type::Number, length, scale);
}

ValueMeta field_for(const ResultColumn& column, const Dialect& dialect) {
  switch (column.kind) {
    case Kind::Text: return sized(Type::String, column.precision);
    case Kind::TinyInt: return sized(Type::Integer, 2, 0);
    case Kind::SmallInt: return sized(Type::Integer, 4, 0);
    case Kind::Int: return sized(Type::Integer, 9, 0);
    case Kind::BigInt: return sized(Type::Integer, 15, 0);
    case Kind::UnsignedBigInt: return sized(Type::BigNumber, 16, 0);
    case Kind::Decimal: return decimal_field(column, dialect);
    case Kind::Float:
      return column.scale > 0 ? sized(Type::Number, column.precision, column.scale) : sized(Type::Number);
    case Kind::Boolean: return sized(Type::Boolean);
    case Kind::Date: return sized(Type::Date, -1, dialect.family == Family::Teradata ? column.scale : -1);
    case Kind::Timestamp: return sized(dialect.supports_timestamp ? Type::Timestamp : Type::Date, column.scale);
    case Kind::Binary: return sized(Type::Binary);
    case Kind::Address: return sized(Type::InternetAddress);
    default: return sized(Type::String);
  }
}

/// The stored form of a precise Date: the seconds and nanoseconds in the 12 bytes of an inline cell.
struct [[gnu::packed]] PackedTime {
  std::int64_t seconds;
  std::int32_t nanos;
};

template <class Cell>
Column unpack(const Column& packed, Type type, Cell (*convert)(Timestamp)) {
  ColumnBuilder times(type, packed.size());
  const auto cells = packed.cells<Text>();
  for (std::size_t row = 0; row < cells.size(); ++row) {
    PackedTime time{};
    std::memcpy(&time, cells[row].data(), sizeof time);
    times.cells<Cell>()[row] = convert({time.seconds, time.nanos});
  }
  times.inherit_nulls(packed);
  return times.finish();
}

class PreciseDates : public LazyConversion {
 public:
  const ValueMeta& field() const override { return field_; }
  Column convert(const Column& texts, RowErrors& /*errors*/) const override {
    return unpack<std::int64_t>(texts, Type::Date, millis_of);
  }

 private:
  /// No field has this mask, so no writer takes the stored bytes for text.
  ValueMeta field_{.type = Type::Date, .mask = "'packed'"};
};

/// Reads "2024-02-29 13:14:15.123456+05:30 BC", of which the date or the time may be missing.
class TimeText {
 public:
  explicit TimeText(std::string_view text) : rest_(text) {
    const bool before_christ = text.ends_with(" BC");
    rest_.remove_suffix(before_christ ? 3 : 0);
    if (text.find('-', 1) < text.find(':')) read_date(before_christ);
    if (!rest_.empty()) read_time();
    if (skip('Z')) offset = 0;
    if (rest_.starts_with('+') || rest_.starts_with('-')) offset = signed_seconds();
    valid = valid && rest_.empty() && !text.empty();
  }

  Timestamp wall{};
  std::optional<std::int64_t> offset;  ///< In seconds.
  bool valid = true;

 private:
  bool skip(char sign) {
    const bool found = rest_.starts_with(sign);
    rest_.remove_prefix(found ? 1 : 0);
    return found;
  }

  std::int64_t number() {
    std::uint32_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    valid = valid && error == std::errc();
    rest_.remove_prefix(end - rest_.data());
    return value;
  }

  std::int64_t signed_seconds() {
    const bool negative = !skip('+') && skip('-');
    std::int64_t seconds = number() * 3600;
    if (skip(':')) seconds += number() * 60;
    if (skip(':')) seconds += number();
    return negative ? -seconds : seconds;
  }

  void read_date(bool before_christ) {
    const std::int64_t year = number();
    const std::int64_t month = skip('-') ? number() : 0;
    const std::int64_t day = skip('-') ? number() : 0;
    valid = valid && month >= 1 && month <= 12 && day >= 1 && day <= 31 && year < 100'000'000;
    wall.seconds = day_of(before_christ ? 1 - year : year, month, day) * 86'400;
    if (!skip(' ')) skip('T');
  }

  void read_time() {
    wall.seconds += signed_seconds();
    if (skip('.')) {
      for (std::int64_t unit = 100'000'000; !rest_.empty() && std::isdigit(rest_[0]) != 0; unit /= 10) {
        wall.nanos += (rest_[0] - '0') * unit;
        rest_.remove_prefix(1);
      }
    }
    skip(' ');
  }

  std::string_view rest_;
};

std::optional<std::int64_t> whole_number(std::string_view text) {
  if (const auto value = parse_integer(text)) return value;
  const auto decimal = Decimal::parse(text);
  return decimal && decimal->without_trailing_zeros().scale() <= 0 ? decimal->to_integer() : std::nullopt;
}

std::optional<double> real_number(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

std::optional<std::string> address_bytes(std::string_view text) {
  const std::string host(text.substr(0, text.find('/')));
  const bool six = host.find(':') != std::string::npos;
  std::string bytes(six ? 16 : 4, '\0');
  return inet_pton(six ? AF_INET6 : AF_INET, host.c_str(), bytes.data()) == 1 ? std::optional(bytes) : std::nullopt;
}

}

Layout result_layout(const std::vector<ResultColumn>& columns, const Definition& definition) {
  RowMeta fields;
  for (const ResultColumn& column : columns) {
    ValueMeta field = field_for(column, definition.dialect);
    field.name = strip(column.name).empty() ? fmt::format("Field{}", fields.size() + 2) : column.name;
    // As Kettle's new fields have them, so that a length does not pad a number with zeros.
    if (is_numeric(field.type)) field.mask = definition.number_masks.at(field.type);
    fields.add(std::move(field));
  }
  return make_layout(std::move(fields));
}

std::optional<Column> precise_dates(const Column& dates) {
  if (dynamic_cast<const PreciseDates*>(dates.lazy_conversion()) == nullptr) return {};
  return unpack<Timestamp>(dates.stored(), Type::Timestamp, [](Timestamp time) { return time; });
}

ResultBuilder::ResultBuilder(const Session& session, const std::vector<ResultColumn>& columns)
    : layout_(result_layout(columns, session.definition())),
      clock_(session.zone()),
      replaces_(session.definition().replace_bad_characters) {
  static const auto precise = std::make_shared<const PreciseDates>();
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const bool packed = type(index) == Type::Date && columns[index].kind == Kind::Timestamp && columns[index].scale > 3;
    precise_.push_back(packed ? precise : nullptr);
    columns_.emplace_back(packed ? Type::Binary : type(index));
  }
}

void ResultBuilder::fail_value(std::size_t column, std::string_view text) const {
  fail(ErrorKind::Failure, "the column {} has the value {}, which does not fit the type {}",
       quote((*layout_)[column].name), quote(text), type_name(type(column)));
}

void ResultBuilder::add_bytes(std::size_t column, std::string_view bytes) {
  bytes_ += bytes.size();
  columns_[column].append_text(bytes);
}

void ResultBuilder::add_decimal(std::size_t column, const Decimal& value) {
  add(column, value.to_cell(columns_[column].arena()));
}

void ResultBuilder::add_instant(std::size_t column, Timestamp instant) {
  if (precise_[column]) {
    const PackedTime time{instant.seconds, static_cast<std::int32_t>(instant.nanos)};
    return add(column, Text({reinterpret_cast<const char*>(&time), sizeof time}));
  }
  if (columns_[column].type() == Type::Date) return add(column, millis_of(instant));
  add(column, instant);
}

void ResultBuilder::add_wall(std::size_t column, Timestamp wall) {
  add_instant(column, {clock_.instant(wall.seconds * millis_per_second) / millis_per_second, wall.nanos});
}

void ResultBuilder::add_time(std::size_t column, std::string_view text) {
  if (text.ends_with("infinity")) {
    return add_instant(column, timestamp_of(text[0] == '-' ? infinite_past : infinite_future));
  }
  const TimeText time(text);
  if (!time.valid) fail_value(column, text);
  if (!time.offset) return add_wall(column, time.wall);
  add_instant(column, {time.wall.seconds - *time.offset, time.wall.nanos});
}

void ResultBuilder::add_text(std::size_t column, std::string_view text) {
  const auto checked = [&](const auto& value) {
    if (!value) fail_value(column, text);
    return *value;
  };
  switch (type(column)) {
    case Type::Integer: return add(column, checked(whole_number(text)));
    case Type::Number: return add(column, checked(real_number(text)));
    case Type::BigNumber: return add_decimal(column, checked(Decimal::parse(text)));
    case Type::Boolean: return add(column, text == "t" || is_yes(text) || real_number(text).value_or(0) != 0);
    case Type::Date:
    case Type::Timestamp: return add_time(column, text);
    case Type::InternetAddress: return add_bytes(column, checked(address_bytes(text)));
    case Type::Binary: return add_bytes(column, text);
    default: break;
  }
  std::string mended;
  for (std::size_t valid = valid_utf8_size(text); valid < text.size(); valid = valid_utf8_size(text)) {
    if (!replaces_)
      fail(ErrorKind::Failure, "the column {} has text that is not UTF-8", quote((*layout_)[column].name));
    mended.append(text.substr(0, valid)).append("\uFFFD");
    text.remove_prefix(valid + 1);
  }
  add_bytes(column, mended.empty() ? text : mended.append(text));
}

Batch ResultBuilder::finish() {
  std::vector<Column> columns;
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    Column column = columns_[index].finish();
    columns.push_back(precise_[index] ? Column::lazy(std::move(column), precise_[index]) : std::move(column));
  }
  bytes_ = 0;
  return {layout_, std::move(columns), std::exchange(rows_, 0)};
}

void RowCursor::start(const Session& session, const std::vector<ResultColumn>& columns) {
  if (columns.empty()) fail(ErrorKind::Data, "the statement returns no rows; expected a query");
  rows_.emplace(session, columns);
}

std::optional<Batch> RowCursor::next() {
  while (!ended_ && !rows_->is_full(options_.batch_rows)) {
    ended_ = !fetch(*rows_);
    if (ended_) break;
    rows_->end_row();
    ended_ = ++fetched_ == options_.limit;
    if (ended_) skip_rest();
  }
  return rows_->rows() > 0 ? std::optional(rows_->finish()) : std::nullopt;
}

}
