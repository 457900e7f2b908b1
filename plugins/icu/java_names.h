#pragma once

#include <string_view>

#include "samovar/sdk/locale.h"

namespace samovar {

/// Changes ICU's names and week rules to those of Java 8, which Kettle's files were written for, where the two differ.
void follow_java(std::string_view language, std::string_view country, DateSymbols& symbols);
void follow_java(std::string_view language, std::string_view country, NumberSymbols& symbols);

}
