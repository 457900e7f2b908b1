#pragma once

#include <functional>
#include <string>
#include <vector>

#include "samovar/sdk/context.h"
#include "samovar/value.h"

namespace samovar {

/// One thing that Get system info can tell.
struct SystemFact {
  std::string code;
  Type type;
  std::function<Value(StepContext&)> read;
  bool changes = false;  ///< Read anew for each batch.
};

/// The first is the one for an empty code, which gives null.
const std::vector<SystemFact>& system_facts();

}
