#pragma once

#include "automation/repository.h"

namespace samovar::automation {

/// Removes the archives and logs that are older than their periods, and on the primary also the history. It touches
/// only folders that are named by a date, and service logs.
void keep_house(Repository& repository, bool is_primary);

}
