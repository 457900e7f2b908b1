#pragma once

#include "automation/server/receiver.h"

namespace samovar::automation {

/// What the wall clock calls for: the primary fires time triggers, and each server reports its late sources. A firing
/// and the record of it are one change, so no day fires twice, even with two primaries.
void keep_timetable(Repository& repository, const Receiver& receiver, bool is_primary);

}
