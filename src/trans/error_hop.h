#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>

#include "samovar/sdk/context.h"
#include "samovar/trans_meta.h"
#include "trans/outlet.h"

namespace samovar {

/// A step copy's error handling: it adds the error fields to rejected rows, and applies the limits at the exact row.
class ErrorHop {
 public:
  /// Where in a batch a limit is passed: the step may act on the rows before `row`.
  struct Breach {
    std::size_t row;
    std::string message;
  };

  ErrorHop(const ErrorHandling& handling, std::string_view usual_code, const StepContext& context,
           LiveCounters& counters, Output& output, std::span<const ErrorListener> listeners);

  void announce(const Layout& rejected);
  /// `input` is the batch last taken, and `errors` are in row order. Rows past a breach are not sent.
  std::optional<Breach> reject(const Batch& input, std::span<const RowError> errors);
  /// For when the step is done with the rows of `input`, or with all that it has read if that is null.
  std::optional<Breach> check_rows_read(const Batch* input);

 private:
  const Layout& layout_for(const Layout& rejected);
  void send(const Batch& input, std::span<const RowError> errors);
  std::optional<std::string> percentage_breach(std::int64_t rows_read) const;
  /// The share of rejected rows only falls between rejections, so among the reads only the first that counts matters.
  std::optional<Breach> check_first_counted_read(std::int64_t rows_read, std::int64_t batch_start);

  std::array<std::string, 4> field_names_;  ///< Count, description, field, code; empty if not wanted.
  ValueMeta count_field_;
  std::string usual_code_;
  std::int64_t max_errors_;
  std::int64_t max_percent_;
  std::int64_t min_percent_rows_;
  bool has_passed_min_rows_ = false;
  LiveCounters& counters_;
  Output& output_;
  std::size_t copy_;
  std::span<const ErrorListener> listeners_;
  Layout rejected_layout_;
  Layout layout_;
};

}
