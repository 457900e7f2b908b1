#pragma once

#include <atomic>

#include "samovar/sdk/context.h"
#include "samovar/sdk/flow.h"

namespace SAMOVAR_API samovar {

/// Whether a step has stopped the run safely. Take it before the run starts, to read it afterwards.
inline std::shared_ptr<std::atomic<bool>> safe_stop_mark(Execution& run) {
  return run.shared<std::atomic<bool>>("safe stop", false);
}

/// Flow::stop_sources, which a Transformation executor that runs this transformation then does too.
inline void stop_safely(StepContext& context) {
  *safe_stop_mark(context.execution()) = true;
  context.flow().stop_sources();
}

}
