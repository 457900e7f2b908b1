#pragma once

#include <string>
#include <vector>

namespace samovar {

/// What SAMOVAR_EXPORT left in a plugin file.
struct PluginNote {
  std::string kind;
  std::string ids;
};

/// Reads a plugin's notes without loading it. Throws if the file is not a whole plugin of this ABI.
std::vector<PluginNote> read_plugin_notes(const std::string& path);

}
