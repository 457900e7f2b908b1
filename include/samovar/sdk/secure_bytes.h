#pragma once

#include <string>

#include "samovar/api.h"

namespace SAMOVAR_API samovar {

/// Random bytes from the kernel, fit for secrets.
std::string secure_bytes(std::size_t count);

}
