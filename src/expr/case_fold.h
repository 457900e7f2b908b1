#pragma once

#include <string>
#include <string_view>

#include "samovar/column.h"

namespace samovar {

/// Appends the text with each UTF-16 unit in upper and then in lower case, as String.compareToIgnoreCase sees it.
void append_folded(std::string_view text, std::string& out);
Column fold_case(const Column& texts);

}
