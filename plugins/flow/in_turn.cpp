#include "in_turn.h"

#include "samovar/sdk/layouts.h"

namespace samovar {

std::optional<RowMeta> InTurn::bind(Binding& binding) {
  const std::vector<InfoStep> steps = turns();
  if (steps.empty()) fail(ErrorKind::Invalid, "no stream is listed");
  const RowMeta& first = binding.info(steps.front());
  bool settled = true;
  for (const InfoStep& step : steps) settled &= is_interchangeable(first, binding.info(step));
  return settled ? std::optional(first) : std::nullopt;
}

void InTurn::run(Streams& streams) {
  const std::vector<InfoStep> steps = turns();
  Layout layout = output_layout();
  std::string leader = steps.front().name;
  for (const InfoStep& step : steps) {
    Input& input = streams.info(step);
    std::optional<Batch> batch = input.take();
    if (!batch) continue;
    if (!layout) {
      layout = input.layout();
      leader = step.name;
    }
    require_same_fields(leader, *layout, step.name, batch->fields());
    for (; batch; batch = input.take()) streams.put(batch->extended(layout, {}));
  }
  if (!layout) streams.announce(streams.info(steps.front()).layout());
}

}
