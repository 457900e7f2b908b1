#pragma once

#include <memory>
#include <string>

#include "samovar/api.h"

namespace SAMOVAR_API samovar {

class Context;

/// While it lives, tells whoever asks why a run is stuck what a step or entry is doing: "reading /data/a.csv", "running
/// SELECT ...". The values of secret variables are hidden when it is shown; keep other secrets out of it.
class Activity {
 public:
  Activity() = default;
  /// Does nothing without a context.
  Activity(const Context* context, std::string what);

 private:
  std::shared_ptr<const std::string> what_;
};

/// The latest activity that still lives, or empty. It may be called from any thread.
std::string activity_of(const Context& context);

}
