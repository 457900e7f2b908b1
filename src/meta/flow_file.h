#pragma once

#include <string>

#include "samovar/trans_meta.h"

namespace samovar {

/// Reads and parses a .ktr or .kjb. Throws an error that names the path.
XmlDocument read_flow_file(const std::string& path);
/// The file's path, or a stand-in for text from memory.
std::string describe(const FlowSource& source);
/// The document's root. Throws unless it has that tag.
XmlNode flow_root(const XmlDocument& document, std::string_view tag, const FlowSource& source);
/// The name that the file states, else the file's own without its extension.
std::string flow_name(std::string_view stated, const FlowSource& source);

}
