#pragma once

#include <functional>

#include "samovar/execution.h"

namespace SAMOVAR_API samovar {

/// Flow::at_end for a running transformation that may not be the step's own, such as the parent of a mapping.
void at_end(Execution& transformation, std::function<void(bool success)> action);

}
