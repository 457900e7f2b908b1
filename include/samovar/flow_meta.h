#pragma once

#include <string>
#include <vector>

#include "samovar/xml.h"

namespace SAMOVAR_API samovar {

struct Parameter {
  std::string name;
  std::string default_value;
  std::string description;
};

/// Where a .ktr or .kjb came from. The Internal.* variables derive from it.
struct FlowSource {
  std::string file{};                  ///< Absolute, or empty for text from memory.
  std::string repository_root{};       ///< The base directory, if the flow was found through a file repository.
  std::string repository_directory{};  ///< Then its folder in the repository, such as "/" or "/load".
};

/// What transformations and jobs have in common.
struct FlowMeta {
  bool is_job = false;
  std::string name;
  FlowSource source;
  std::vector<Parameter> parameters;
  XmlDocument document;
};

/// Reads and parses a .ktr or .kjb. Throws an error that names the path.
XmlDocument read_flow_file(const std::string& path);

}
