#pragma once

#include <span>
#include <string>

#include "samovar/column.h"

/// Kernels that make one value from two that are not numbers. Columns have one size.
namespace SAMOVAR_API samovar {

/// `a`, or where that is null, `b`, which has the same type.
Column coalesce(const Column& a, const Column& b);

/// For the three below, a null operand gives null. A text longer than this is reported under the name `field`.
inline constexpr std::size_t max_combined_text = std::size_t{1} << 28;

Column concatenate(std::span<const Column> parts, const std::string& field, RowErrors& errors);
/// `counts` are Integers. A negative count leaves the text as it is.
Column repeat_text(const Column& texts, const Column& counts, const std::string& field, RowErrors& errors);
Column logical_or(const Column& a, const Column& b);

}
