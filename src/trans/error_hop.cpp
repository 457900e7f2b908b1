#include "trans/error_hop.h"

#include <algorithm>

#include "samovar/sdk/counting.h"

namespace samovar {

ErrorHop::ErrorHop(const ErrorHandling& handling, std::string_view usual_code, const StepContext& context,
                   LiveCounters& counters, Output& output, std::span<const ErrorListener> listeners)
    : field_names_{context.expand({handling.count_field}), context.expand({handling.description_field}),
                   context.expand({handling.fields_field}), context.expand({handling.codes_field})},
      count_field_(counter_field(field_names_[0], context.conventions())),
      usual_code_(usual_code),
      max_errors_(context.expand_integer({handling.max_errors}, "max_errors", 0)),
      max_percent_(context.expand_integer({handling.max_percent}, "max_pct_errors", 0)),
      min_percent_rows_(context.expand_integer({handling.min_percent_rows}, "min_pct_rows", 0)),
      counters_(counters),
      output_(output),
      copy_(context.copy()),
      listeners_(listeners) {
  count_field_.length = 3;
}

const Layout& ErrorHop::layout_for(const Layout& rejected) {
  if (rejected == rejected_layout_) return layout_;
  RowMeta fields = *rejected;
  if (!count_field_.name.empty()) fields.add(count_field_);
  for (const std::string& name : std::span(field_names_).subspan(1)) {
    if (!name.empty()) fields.add({.name = name});
  }
  rejected_layout_ = rejected;
  return layout_ = make_layout(std::move(fields));
}

void ErrorHop::announce(const Layout& rejected) { output_.announce(layout_for(rejected)); }

void ErrorHop::send(const Batch& input, std::span<const RowError> errors) {
  if (errors.empty()) return;
  Selection rows;
  std::array<ColumnBuilder, 4> values{ColumnBuilder(Type::Integer), ColumnBuilder(Type::String),
                                      ColumnBuilder(Type::String), ColumnBuilder(Type::String)};
  for (const RowError& error : errors) {
    rows.push_back(static_cast<std::uint32_t>(error.row));
    values[0].append_cell(error.count);
    values[1].append_text(error.message);
    values[2].append(error.field.empty() ? Value() : Value(error.field));
    values[3].append_text(error.code.empty() ? usual_code_ : error.code);
  }
  std::vector<Column> added;
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (!field_names_[index].empty()) added.push_back(values[index].finish());
  }
  const bool rows_repeat = std::adjacent_find(rows.begin(), rows.end()) != rows.end();
  const Batch rejected = rows_repeat ? gather(input, rows) : filter(input, rows);
  for (const ErrorListener& listener : listeners_) listener(copy_, rejected, errors);
  output_.put(rejected.extended(layout_for(input.layout()), added));
}

std::optional<std::string> ErrorHop::percentage_breach(std::int64_t rows_read) const {
  const std::int64_t rejected = counters_.rejected;
  if (max_percent_ <= 0 || rows_read < min_percent_rows_ ||
      100 * rejected <= std::min<std::int64_t>(max_percent_, INT32_MAX) * rows_read) {
    return std::nullopt;
  }
  return fmt::format("{} of {} rows were rejected, which is more than the limit of {}%", rejected, rows_read,
                     max_percent_);
}

std::optional<ErrorHop::Breach> ErrorHop::check_first_counted_read(std::int64_t rows_read, std::int64_t batch_start) {
  if (has_passed_min_rows_ || rows_read < min_percent_rows_) return std::nullopt;
  has_passed_min_rows_ = true;
  const auto message = percentage_breach(std::max<std::int64_t>(min_percent_rows_, 0));
  if (!message) return std::nullopt;
  return Breach{static_cast<std::size_t>(std::max<std::int64_t>(min_percent_rows_ - batch_start - 1, 0)), *message};
}

std::optional<ErrorHop::Breach> ErrorHop::check_rows_read(const Batch* input) {
  const std::int64_t rows_read = counters_.read;
  return check_first_counted_read(rows_read,
                                  rows_read - static_cast<std::int64_t>(input != nullptr ? input->rows() : 0));
}

std::optional<ErrorHop::Breach> ErrorHop::reject(const Batch& input, std::span<const RowError> errors) {
  const std::int64_t rows_taken = counters_.read;
  const std::int64_t batch_start = rows_taken - static_cast<std::int64_t>(input.rows());
  std::optional<Breach> breach;
  std::size_t sent = 0;
  while (!breach && sent < errors.size()) {
    const RowError& error = errors[sent];
    // A step without input has read no rows, as Kettle counts.
    const std::int64_t rows_read =
        batch_start < 0 ? rows_taken : batch_start + static_cast<std::int64_t>(error.row) + 1;
    breach = check_first_counted_read(rows_read, batch_start);
    if (breach) break;
    ++sent;
    std::optional<std::string> message;
    if (++counters_.rejected > max_errors_ && max_errors_ > 0) {
      message = fmt::format("more rows were rejected than the limit of {}", max_errors_);
    } else {
      message = percentage_breach(rows_read);
    }
    if (message) breach = {error.row, fmt::format("{}; the last: {}", *message, error.message)};
  }
  send(input, errors.first(sent));
  return breach;
}

}
