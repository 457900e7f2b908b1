#pragma once

#include "samovar/variables.h"

namespace SAMOVAR_API samovar {

/// `Variables::expand` for a text in which "$[" has a meaning of its own, as in a JSON path.
std::string expand_names(const Variables& variables, std::string_view text);

}
