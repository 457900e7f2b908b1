#pragma once

#include "connection/dialect.h"

namespace samovar::database {

/// Whether the name, in any case, is quoted as a keyword of that family.
bool is_reserved(std::string_view name, Family family);

}
