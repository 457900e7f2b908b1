#pragma once

#include "samovar/column.h"

namespace samovar {

/// `append_folded` for each text.
Column fold_case(const Column& texts);

}
