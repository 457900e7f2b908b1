#include "samovar/sdk/filtering.h"

#include <algorithm>

#include "samovar/expr/condition.h"
#include "trans/step_streams.h"

namespace samovar {
namespace {

void route(Streams& streams, const Batch& batch, std::span<const std::uint8_t> marks, Output* passed, Output* failed) {
  if (passed == failed) {
    passed->put(batch.slice(0, marks.size()));
    return;
  }
  std::vector<Streams::Route> routes;
  if (passed != nullptr) routes.push_back({passed, rows_marked(marks, 1)});
  if (failed != nullptr) routes.push_back({failed, rows_marked(marks, 0)});
  streams.put_routed(batch, routes);
}

}

void filter_stream(Streams& streams, const TargetStep& true_step, const TargetStep& false_step,
                   const std::function<std::vector<std::uint8_t>(const Batch&, RowErrors&)>& test) {
  auto batch = streams.take();
  if (!batch) return;
  Output* passed = streams.target(true_step);
  Output* failed = streams.target(false_step);
  if (passed == nullptr && failed == nullptr) passed = &streams;
  for (; batch; batch = streams.take()) {
    RowErrors errors;
    const auto marks = test(*batch, errors);
    const std::size_t good = errors.empty() ? batch->rows() : errors.first_per_row().front().row;
    route(streams, *batch, std::span(marks).first(good), passed, failed);
    errors.throw_first();
  }
}

void put_screened_by_each(Streams& streams, const Batch& output, const Batch& input, std::vector<RowError> errors) {
  std::stable_sort(errors.begin(), errors.end(), [](const RowError& a, const RowError& b) { return a.row < b.row; });
  dynamic_cast<StepStreams&>(streams).screen_out(input, errors,
                                                 [&](const Selection& good) { streams.put(filter(output, good)); });
}

}
