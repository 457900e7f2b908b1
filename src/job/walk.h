#pragma once

#include "job/entry_runner.h"
#include "job/position.h"
#include "job/progress.h"

namespace samovar {

/// Follows a job's hops from a position in Kettle's order, depth first, and returns the result of the last branch.
/// Nothing recurses for a hop, and an entry is forgotten when its last hop is taken, so loops need no stack or memory.
/// `trail` is null without a checkpoint.
Result walk_job(const EntryRunner& runner, Position from, Trail* trail);

}
