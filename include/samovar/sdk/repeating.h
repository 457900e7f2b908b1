#pragma once

#include "samovar/column.h"

namespace SAMOVAR_API samovar {

/// Which values a reader's "repeat" option replaces by the one before.
enum class Gaps { None, Nulls, NullsAndEmptyTexts };

/// `last` carries the latest value from one column of a field to the next.
Column repeat_values(const Column& values, Value& last, Gaps gaps = Gaps::Nulls);

}
