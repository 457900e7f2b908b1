#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "samovar/batch.h"

/// Kernels that move rows without looking at their values. Lazy columns stay lazy.
namespace SAMOVAR_API samovar {

/// Row numbers in a batch.
using Selection = std::vector<std::uint32_t>;

/// In a gather, this row number gives null.
inline constexpr std::uint32_t no_row = UINT32_MAX;

/// The given rows, in any order and with repeats. Long text is shared with the source, not copied.
Column gather(const Column& column, std::span<const std::uint32_t> rows);
Batch gather(const Batch& batch, std::span<const std::uint32_t> rows);

/// The given rows, which ascend. Free if they are all; if they are few, they let go of the source's buffers.
Batch filter(const Batch& batch, std::span<const std::uint32_t> rows);

/// One column from several of one type, with its text copied into one buffer. Needs at least one part. The result is
/// lazy only if all parts are lazy under one conversion.
Column concat(std::span<const Column> parts);
Batch concat(std::span<const Batch> parts);

/// A copy that holds no more memory than its own values need, for steps that retain rows.
Batch compact(const Batch& batch);

}
