#pragma once

#include <string>
#include <vector>

#include "samovar/error.h"
#include "samovar/sdk/context.h"
#include "samovar/sdk/flow.h"
#include "samovar/sdk/options.h"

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

/// For constructors: a merge of a step that the file does not have keeps the whole run from starting.
inline void require_steps(StepContext& context, const std::vector<InfoStep>& steps) {
  for (const InfoStep& step : steps) {
    if (context.flow().meta().find_step(step.name)) continue;
    fail(ErrorKind::Invalid, "there is no step {} to read", quote(step.name));
  }
}

}
