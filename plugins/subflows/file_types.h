#pragma once

#include <array>
#include <string_view>

#include "samovar/sdk/options.h"

namespace samovar::subflows {

/// The codes of ResultFile::type, and what Kettle shows for them.
inline constexpr std::array<Choice<std::string_view>, 5> file_types{
    {{"GENERAL", "General"}, {"LOG", "Log"}, {"ERRORLINE", "Error line"}, {"ERROR", "Error"}, {"WARNING", "Warning"}}};

}
