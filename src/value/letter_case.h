#pragma once

#include <string_view>

namespace samovar {

/// How many bytes at the start of `text` spell `name` in any case, or 0.
std::size_t match_ignoring_case(std::string_view text, std::string_view name);

}
