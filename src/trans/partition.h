#pragma once

#include <vector>

#include "samovar/sdk/conventions.h"
#include "samovar/sdk/gather.h"

namespace samovar {

/// The rows of each partition under Kettle's "remainder of division", which uses Java's hash codes.
std::vector<Selection> partition_rows(const Column& key, std::size_t partitions, const Conventions& conventions);

}
