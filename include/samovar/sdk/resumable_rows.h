#pragma once

#include "samovar/sdk/entry.h"

namespace SAMOVAR_API samovar {

/// An entry that runs once for each result row calls this before each, counting from 0, so that a checkpoint can resume
/// there. Returns false for a row that an earlier run has finished. A resumed entry is given `so_far` as its result,
/// with the rows that it had at first.
[[nodiscard]] bool begin_row(EntryContext& context, std::size_t row, const Result& so_far);

}
