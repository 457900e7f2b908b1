#include "awaited.h"

#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar {

std::optional<StepStatus> Awaited::find(StepContext& waiter) const {
  const TransMeta& meta = waiter.flow().meta();
  const auto index = meta.find_step(name);
  if (!index) return std::nullopt;
  const std::string& step = meta.steps()[*index].name;
  bool follows = step == waiter.name();
  for (const Hop& hop : meta.hops()) follows |= hop.to == *index && meta.steps()[hop.from].name == waiter.name();
  if (follows) fail(ErrorKind::Invalid, "cannot wait for {}, which cannot finish before this step does", quote(step));

  const auto number = static_cast<std::size_t>(parse_integer(strip(copy)).value_or(0));
  for (StepStatus& status : waiter.flow().status()) {
    if (status.step == step && status.copy == number) return std::move(status);
  }
  return std::nullopt;
}

void Awaited::fail_as_missing() const {
  fail(ErrorKind::Invalid, "cannot wait for copy {} of {}: the run has no such step copy", copy.empty() ? "0" : copy,
       quote(name));
}

}
