#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "samovar/sdk/properties.h"

namespace samovar {

struct IniSection {
  std::string name;
  std::vector<Property> entries;
};

/// Reads an INI file as ini4j does: entries before the first section are in the section "?", a repeated key has its
/// last value, and ${key} or ${section/key} in a value stands for that entry if there is one.
std::vector<IniSection> parse_ini(std::string_view text, const std::string& source);

}
