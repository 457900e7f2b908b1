#pragma once

#include <optional>
#include <string>

#include "samovar/sdk/context.h"
#include "samovar/sdk/flow.h"

namespace samovar {

/// A step copy whose end another step waits for.
struct Awaited {
  std::string name;
  std::string copy;

  /// Its state now, or nothing if the run has no such copy. Throws if it is the waiting step or takes its rows.
  std::optional<StepStatus> find(StepContext& waiter) const;
  [[noreturn]] void fail_as_missing() const;
};

}
