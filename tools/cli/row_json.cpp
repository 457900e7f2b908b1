#include "cli/row_json.h"

#include <fmt/format.h>

#include <cmath>

#include "cli/markup.h"
#include "samovar/sdk/calendar.h"

namespace samovar::cli {
namespace {

std::string json_number(double number) {
  if (std::isnan(number)) return R"("NaN")";
  if (std::isinf(number)) return number > 0 ? R"("Infinity")" : R"("-Infinity")";
  return number == 0 && std::signbit(number) ? "-0.0" : fmt::to_string(number);
}

std::string json_time(Timestamp time, int fraction_digits) {
  constexpr std::int64_t seconds_per_day = millis_per_day / millis_per_second;
  const CivilDate date = civil_date(floor_div(time.seconds, seconds_per_day));
  const std::int64_t second = floor_mod(time.seconds, seconds_per_day);
  return fmt::format(R"("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:.{}}Z")", date.year_of_era(), date.month, date.day,
                     second / 3600, second / 60 % 60, second % 60, fmt::format("{:09}", time.nanos), fraction_digits);
}

/// As Java writes it: no group of an IPv6 address is left out.
std::string json_address(std::string_view address) {
  const std::vector<unsigned char> bytes(address.begin(), address.end());
  if (bytes.size() == 4) return fmt::format(R"("{}")", fmt::join(bytes, "."));
  std::vector<int> groups;
  for (std::size_t index = 0; index + 1 < bytes.size(); index += 2)
    groups.push_back(bytes[index] << 8 | bytes[index + 1]);
  return fmt::format(R"("{:x}")", fmt::join(groups, ":"));
}

std::string json_value(const Value& value) {
  switch (value.type()) {
    case Type::None: return "null";
    case Type::Boolean: return value.boolean() ? "true" : "false";
    case Type::Integer: return std::to_string(value.integer());
    case Type::Number: return json_number(value.number());
    case Type::BigNumber: return json_string(value.decimal().to_plain_string());
    case Type::Date: return json_time(timestamp_of(value.date()), 3);
    case Type::Timestamp: return json_time(value.timestamp(), 9);
    case Type::InternetAddress: return json_address(value.text());
    case Type::Binary: {
      const std::vector<unsigned char> bytes(value.text().begin(), value.text().end());
      return fmt::format(R"("{:02x}")", fmt::join(bytes, ""));
    }
    default: return json_string(value.text());
  }
}

}

std::string json_fields(const RowMeta& fields) {
  std::vector<std::string> items;
  for (const ValueMeta& field : fields) {
    items.push_back(JsonObject().text("name", field.name).text("type", type_name(field.type)).finish());
  }
  return json_array(items);
}

std::vector<Row> watched_rows(const Batch& batch) {
  RowErrors ignored;
  std::vector<Row> rows(batch.rows());
  for (const Column& lazy : batch.columns()) {
    const Column column = lazy.resolve(ignored);
    for (std::size_t row = 0; row < rows.size(); ++row) rows[row].push_back(column.value(row));
  }
  return rows;
}

std::string json_row(const Row& row) {
  std::vector<std::string> cells;
  for (const Value& value : row) cells.push_back(json_value(value));
  return json_array(cells);
}

}
