#pragma once

#include <string>

#include "samovar/sdk/date_mask.h"
#include "samovar/sdk/number_mask.h"

namespace samovar {

/// The mask that a field's values are written with: its own, or one made from its length, or the default.
std::string output_mask(const ValueMeta& field, const Conventions& conventions);
/// For a Date or Timestamp field, both ways.
DateMask compile_date_mask(const ValueMeta& field, const Conventions& conventions);

}
