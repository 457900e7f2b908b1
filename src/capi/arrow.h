#pragma once

#include <memory>

#include "samovar/arrow_abi.h"
#include "samovar/batch.h"
#include "samovar/feed.h"

/// Batches to and from Arrow's C interfaces. docs/embedding.md has the table of types.
namespace samovar {

/// A Timestamp field of this precision crosses in nanoseconds, and any other in microseconds.
inline constexpr int nanosecond_precision = 9;

/// Takes the stream over, and marks the original as released.
std::unique_ptr<RowSource> arrow_source(ArrowArrayStream& stream);

void export_schema(const RowMeta& fields, ArrowSchema& out);
/// The array keeps the columns alive. `fields` are those of the exported schema.
void export_batch(const Batch& batch, const RowMeta& fields, ArrowArray& out);

}
