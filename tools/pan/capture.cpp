#include "capture.h"

#include <fmt/core.h>

#include <utility>

#include "cli/markup.h"
#include "cli/row_json.h"

namespace samovar::cli {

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
    std::string rows;
    for (const Row& row : watched_rows(batch)) rows += ",\n  " + json_row(row);
    const std::lock_guard lock(mutex_);
    if (stream.rows_by_copy.empty()) stream.fields = json_fields(batch.fields());
    stream.rows_by_copy[copy] += rows;
  };
}

void Capture::write_stream(std::string_view prefix, const Stream& stream) {
  sink_->write(fmt::format("\n \"{0}fields\": {1},\n \"{0}rows\": [", prefix, stream.fields));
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
