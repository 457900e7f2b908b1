#pragma once

#include <string>

#include "samovar/api.h"

namespace SAMOVAR_API samovar {

/// Java's Double.toString: "1.0", "0.001", "1.0E7", "NaN", "-Infinity".
std::string java_double_text(double value);

}
