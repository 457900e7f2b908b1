#pragma once

#include <string>
#include <vector>

#include "samovar/batch.h"

namespace samovar::cli {

/// Watching must not fail a run, so lazy text that does not convert shows as null.
std::vector<Row> watched_rows(const Batch& batch);

/// An array of objects with a name and a type.
std::string json_fields(const RowMeta& fields);
/// An array on one line, in the forms that docs/command-line.md gives for captured rows.
std::string json_row(const Row& row);

}
