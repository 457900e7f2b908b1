#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cmath>

#include "drivers/postgresql/values.h"
#include "samovar/error.h"

namespace samovar::database::postgresql {
namespace {

using Kind = ResultColumn::Kind;

ResultColumn column_for(Oid type, int modifier) {
  switch (type) {
    case oid::boolean: return {.kind = Kind::Boolean};
    case oid::bit: return {.kind = modifier == 1 ? Kind::Boolean : Kind::Other};
    case oid::bytea: return {.kind = Kind::Binary};
    case oid::int2: return {.kind = Kind::SmallInt};
    case oid::int4: return {.kind = Kind::Int};
    case oid::int8: return {.kind = Kind::BigInt};
    case oid::object: return {.kind = Kind::UnsignedBigInt};
    case oid::float4:
    case oid::float8:
    case oid::money: return {.kind = Kind::Float};
    case oid::numeric:
      if (modifier < 4) return {.kind = Kind::Decimal};
      return {.kind = Kind::Decimal, .precision = (modifier - 4) >> 16, .scale = (modifier - 4) & 0xFFFF};
    case oid::bpchar:
    case oid::varchar: return {.kind = Kind::Text, .precision = modifier < 4 ? -1 : modifier - 4};
    case oid::date:
    case oid::time:
    case oid::timetz: return {.kind = Kind::Date};
    case oid::timestamp:
    case oid::timestamptz: return {.kind = Kind::Timestamp, .scale = modifier < 0 ? 6 : modifier};
    case oid::inet: return {.kind = Kind::Address};
    default: return {};
  }
}

/// Java's day for the date that has this number in the Gregorian calendar.
std::int64_t java_day(std::int64_t day) {
  if (day >= first_gregorian_day) return day;
  const std::chrono::year_month_day date{std::chrono::sys_days{std::chrono::days{day}}};
  return day_of(static_cast<int>(date.year()), static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
}

void add_infinity(ResultBuilder& rows, std::size_t column, bool past) {
  rows.add_instant(column, timestamp_of(past ? infinite_past : infinite_future));
}

void add_date(ResultBuilder& rows, std::size_t column, std::int32_t days) {
  if (days == INT32_MAX || days == INT32_MIN) return add_infinity(rows, column, days < 0);
  rows.add_wall(column, {java_day(days + epoch_day) * 86'400, 0});
}

void add_timestamp(ResultBuilder& rows, std::size_t column, std::int64_t micros, bool zoned) {
  if (micros == INT64_MAX || micros == INT64_MIN) return add_infinity(rows, column, micros < 0);
  const std::int64_t of_day = floor_mod(micros, micros_per_day);
  const Timestamp time{java_day(floor_div(micros, micros_per_day) + epoch_day) * 86'400 + of_day / 1'000'000,
                       of_day % 1'000'000 * 1000};
  return zoned ? rows.add_instant(column, time) : rows.add_wall(column, time);
}

/// A header and then digits to the base 10,000.
class Numeric {
 public:
  explicit Numeric(const char* bytes) : bytes_(bytes) {}

  void add_to(ResultBuilder& rows, std::size_t column) const {
    const int groups = weight() + 1 + (scale() + 3) / 4;
    if (!is_finite() || groups > 9) return rows.add_text(column, text());
    Int128 unscaled = 0;
    for (int index = 0; index < groups; ++index) unscaled = unscaled * 10'000 + digit(index);
    const int spare = std::array{1, 1000, 100, 10}[scale() % 4];
    unscaled = unscaled >> 63 == 0 ? static_cast<std::int64_t>(unscaled) / spare : unscaled / spare;
    const bool exact = unscaled >> 53 == 0 && scale() <= 15;
    if (is_negative()) unscaled = -unscaled;
    if (rows.type(column) == Type::BigNumber) return rows.add_decimal(column, Decimal(unscaled, scale()));
    if (rows.type(column) == Type::Integer) return rows.add(column, static_cast<std::int64_t>(unscaled));
    if (!exact) return rows.add_text(column, text());
    constexpr std::array powers{1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    rows.add(column, static_cast<double>(static_cast<std::int64_t>(unscaled)) / powers[scale()]);
  }

 private:
  int word(std::size_t index) const { return read_big_endian<std::uint16_t>(bytes_ + 2 * index); }
  int weight() const { return static_cast<std::int16_t>(word(1)); }
  bool is_finite() const { return word(2) < 0xC000; }
  bool is_negative() const { return word(2) == 0x4000; }
  int scale() const { return word(3); }
  int digit(int index) const { return index >= 0 && index < word(0) ? word(4 + index) : 0; }

  std::string text() const {
    if (!is_finite()) return word(2) == 0xC000 ? "NaN" : std::string(word(2) == 0xF000 ? "-" : "") + "Infinity";
    std::string digits = is_negative() ? "-0" : "0";
    for (int index = 0; index <= weight(); ++index) digits += fmt::format("{:04}", digit(index));
    if (scale() == 0) return digits;
    const std::size_t end = digits.size() + 1 + scale();
    digits += '.';
    for (int index = weight() + 1; digits.size() < end; ++index) digits += fmt::format("{:04}", digit(index));
    return digits.substr(0, end);
  }

  const char* bytes_;
};

/// From "-$1,234.50" or "($1,234.50)".
std::string plain_amount(std::string_view text) {
  std::string amount = text.find_first_of("-(") != std::string_view::npos ? "-" : "";
  std::copy_if(text.begin(), text.end(), std::back_inserter(amount),
               [](char letter) { return letter == '.' || (letter >= '0' && letter <= '9'); });
  return amount;
}

}

std::vector<ResultColumn> result_columns(const PGresult* description) {
  std::vector<ResultColumn> columns;
  for (int index = 0; index < PQnfields(description); ++index) {
    columns.push_back(column_for(PQftype(description, index), PQfmod(description, index)));
    columns.back().name = PQfname(description, index);
  }
  return columns;
}

Decoder::Decoder(const PGresult* description) {
  for (int index = 0; index < PQnfields(description); ++index) types_.push_back(PQftype(description, index));
}

bool Decoder::knows_binary(std::size_t column) const {
  constexpr std::array known{oid::boolean, oid::bytea,     oid::name,        oid::int8,   oid::int2,
                             oid::int4,    oid::text,      oid::float8,      oid::bpchar, oid::varchar,
                             oid::date,    oid::timestamp, oid::timestamptz, oid::numeric};
  return std::find(known.begin(), known.end(), types_[column]) != known.end();
}

bool Decoder::knows_binary() const {
  for (std::size_t column = 0; column < types_.size(); ++column) {
    if (!knows_binary(column)) return false;
  }
  return true;
}

void Decoder::add_binary(ResultBuilder& rows, std::size_t column, std::string_view bytes) const {
  const char* data = bytes.data();
  switch (types_[column]) {
    case oid::boolean: return rows.add(column, *data != 0);
    case oid::int2: return rows.add<std::int64_t>(column, read_big_endian<std::int16_t>(data));
    case oid::int4: return rows.add<std::int64_t>(column, read_big_endian<std::int32_t>(data));
    case oid::int8: return rows.add(column, read_big_endian<std::int64_t>(data));
    case oid::float8: return rows.add(column, std::bit_cast<double>(read_big_endian<std::int64_t>(data)));
    case oid::numeric: return Numeric(data).add_to(rows, column);
    case oid::date: return add_date(rows, column, read_big_endian<std::int32_t>(data));
    case oid::timestamp: return add_timestamp(rows, column, read_big_endian<std::int64_t>(data), false);
    case oid::timestamptz: return add_timestamp(rows, column, read_big_endian<std::int64_t>(data), true);
    case oid::bytea:
    case oid::name:
    case oid::text:
    case oid::bpchar:
    case oid::varchar:
      return rows.add_bytes(column, bytes);  // The server has checked text against the client's encoding.
    default: return add_text(rows, column, bytes);
  }
}

void Decoder::add_text(ResultBuilder& rows, std::size_t column, std::string_view text) const {
  if (types_[column] == oid::money) return rows.add_text(column, plain_amount(text));
  if (types_[column] != oid::bytea) return rows.add_text(column, text);
  std::size_t size = 0;
  const std::unique_ptr<unsigned char, void (*)(void*)> bytes(
      PQunescapeBytea(reinterpret_cast<const unsigned char*>(text.data()), &size), PQfreemem);
  if (!bytes) throw std::bad_alloc();
  rows.add_bytes(column, {reinterpret_cast<const char*>(bytes.get()), size});
}

void Decoder::add_row(ResultBuilder& rows, const PGresult* reply, int row) const {
  const bool binary = PQbinaryTuples(reply) != 0;
  for (int column = 0; column < static_cast<int>(types_.size()); ++column) {
    const std::string_view bytes(PQgetvalue(reply, row, column), PQgetlength(reply, row, column));
    if (bytes.empty() && PQgetisnull(reply, row, column) != 0) {
      rows.add_null(column);
    } else if (binary) {
      add_binary(rows, column, bytes);
    } else {
      add_text(rows, column, bytes);
    }
  }
}

}
