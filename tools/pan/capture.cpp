#include "capture.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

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

std::string json_fields(const RowMeta& fields) {
  std::vector<std::string> items;
  for (const ValueMeta& field : fields) {
    items.push_back(fmt::format(R"({{"name": {}, "type": "{}"}})", json_string(field.name), type_name(field.type)));
  }
  return fmt::to_string(fmt::join(items, ", "));
}

std::string json_rows(const Batch& batch) {
  RowErrors ignored;  // watching must not fail a run, so lazy text that does not convert shows as null
  std::vector<Column> columns;
  for (const Column& column : batch.columns()) columns.push_back(column.resolve(ignored));
  std::string json;
  std::vector<std::string> cells(columns.size());
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    for (std::size_t index = 0; index < cells.size(); ++index) cells[index] = json_value(columns[index].value(row));
    json += fmt::format(",\n  [{}]", fmt::join(cells, ", "));
  }
  return json;
}

}

Capture::Capture(Trans& trans, std::unique_ptr<ByteSink> sink) : sink_(std::move(sink)) {
  for (const StepMeta& step : trans.meta().steps()) {
    if (!step.runs) continue;
    trans.on_rows(step.name, listener(steps_[step.name].written));
    trans.on_error_rows(step.name, [keep = listener(steps_[step.name].rejected)](
                                       std::size_t copy, const Batch& batch, auto /*reasons*/) { keep(copy, batch); });
  }
}

RowListener Capture::listener(Stream& stream) {
  return [this, &stream](std::size_t copy, const Batch& batch) {
    if (batch.empty()) return;
    const std::string rows = json_rows(batch);
    const std::lock_guard lock(mutex_);
    if (stream.rows_by_copy.empty()) stream.fields = json_fields(batch.fields());
    stream.rows_by_copy[copy] += rows;
  };
}

void Capture::write_stream(std::string_view prefix, const Stream& stream) {
  sink_->write(fmt::format("\n \"{0}fields\": [{1}],\n \"{0}rows\": [", prefix, stream.fields));
  std::size_t skipped = 1;  // the first row's comma
  for (const auto& [copy, rows] : stream.rows_by_copy) {
    sink_->write(std::string_view(rows).substr(std::exchange(skipped, 0)));
  }
  sink_->write("]");
}

void Capture::finish() {
  sink_->write(R"({"steps": {)");
  std::string_view separator = "\n";
  for (const auto& [name, rows] : steps_) {
    sink_->write(fmt::format("{}{}: {{", std::exchange(separator, ",\n"), json_string(name)));
    write_stream("", rows.written);
    sink_->write(",");
    write_stream("error_", rows.rejected);
    sink_->write("}");
  }
  sink_->write("}}\n");
  sink_->finish();
}

}
