#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include "connection/statement.h"

namespace samovar {
class MemoryBudget;
}

namespace samovar::database {

/// An open query holds locks, for which a later step may wait while the reader waits for that step. So once nobody has
/// asked the returned cursor for rows for `patience`, a thread reads the rest into a spill file. With no patience, the
/// rest is read before this returns.
std::unique_ptr<Cursor> spooling(std::unique_ptr<Cursor> source, MemoryBudget& budget,
                                 std::chrono::milliseconds patience, std::function<void()> cancel);

}
