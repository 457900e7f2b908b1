#include "samovar/sdk/step.h"

#include <algorithm>

#include "samovar/sdk/strings.h"

namespace samovar {

std::int64_t Context::expand_integer(const VarText& text, std::string_view what, std::int64_t fallback) const {
  const std::string expanded = expand(text);
  if (strip(expanded).empty()) return fallback;
  const auto number = parse_integer(strip(expanded));
  if (!number) fail(ErrorKind::Invalid, "{} is {}, but must be a whole number", what, quote(expanded));
  return *number;
}

void Streams::put_screened(const Batch& output, const Batch& input, const RowErrors& errors) {
  screen(input, errors, [&](const Selection& good) { put(filter(output, good)); });
}

Step::~Step() = default;
void Step::open() {}
std::optional<RowMeta> Step::bind(Binding& binding) { return binding.input(); }
void Step::close() {}

void BatchStep::run(Streams& streams) {
  while (const std::optional<Batch> input = streams.take()) {
    RowErrors errors;
    const Batch output = transform(*input, errors);
    streams.put_screened(output, *input, errors);
  }
}

void RowStep::run(Streams& streams) {
  while (const std::optional<Batch> input = streams.take()) {
    RowErrors lazy_errors;
    std::vector<Column> columns;
    for (const Column& column : input->columns()) columns.push_back(column.resolve(lazy_errors));
    const Batch resolved(input->layout(), std::move(columns), input->rows());
    const std::vector<RowError> bad = lazy_errors.first_per_row();
    auto next_bad = bad.begin();

    for (std::size_t row = 0; row < input->rows(); ++row) {
      context().check_stop();
      std::optional<RowError> failure;
      try {
        if (next_bad != bad.end() && next_bad->row == row) {
          failure = *next_bad++;
        } else {
          process(resolved.row(row), streams);
        }
      } catch (const Error& error) {
        if (error.kind() != ErrorKind::Data) throw;
        failure = {.row = row, .message = error.cause()};
      }
      if (failure) streams.reject(*input, *failure);
    }
  }
}

}
