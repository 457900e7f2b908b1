#pragma once

#include <cstdint>

#include "samovar/column.h"
#include "samovar/sdk/conventions.h"

namespace SAMOVAR_API samovar {

/// Java's `hashCode()` of a value, and for null Kettle's constant for the type. Stored hashes rest on it.
std::int32_t java_hash(const Column& values, std::size_t row, const Conventions& conventions);

}
