#pragma once

#include <string>
#include <vector>

#include "samovar/sdk/context.h"
#include "samovar/sdk/flow.h"

namespace samovar {

/// The steps with an enabled hop to this one, in the file's order of hops.
inline std::vector<std::string> senders(StepContext& context) {
  const TransMeta& meta = context.flow().meta();
  std::vector<std::string> names;
  for (const Hop& hop : meta.hops()) {
    if (meta.steps()[hop.to].name == context.name()) names.push_back(meta.steps()[hop.from].name);
  }
  return names;
}

}
