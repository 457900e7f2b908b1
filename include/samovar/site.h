#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "samovar/log.h"
#include "samovar/variables.h"

/// What a Kettle installation takes from its machine: Java's system properties and the configuration files.
namespace SAMOVAR_API samovar {

/// The variables that pan and kitchen start with. Of these sources, a later one wins:
///  1. kettle.properties;
///  2. Java's system properties, such as user.home and java.io.tmpdir;
///  3. -D options in the environment variables OPT, then PENTAHO_DI_JAVA_OPTIONS;
///  4. the KETTLE_* environment variables that Kettle's scripts forward;
///  5. environment variables named SAMOVAR_VAR_<NAME>.
/// `base_directory` stands in for the installation folder and becomes user.dir; empty means the working directory.
/// Throws if it is no folder, or if kettle.properties exists and cannot be read.
Variables site_variables(const std::string& base_directory = {}, const Log& log = {});

/// ".kettle" in KETTLE_HOME, else in user.home. It need not exist.
std::string kettle_directory(const Variables& variables);

/// The rules for paths in `maps`, then those of the variable SAMOVAR_MAP_PATH, which are joined by semicolons.
std::vector<std::string> with_site_maps(std::vector<std::string> maps, const Variables& variables);

struct ConfigurationFile {
  std::string path;
  std::string bytes;
};

/// Empty if there is no such file. Throws an Io error if there is one that cannot be read.
std::optional<ConfigurationFile> read_configuration(const std::string& path);
/// The file of that name in user.dir, else the one in the Kettle directory.
std::optional<ConfigurationFile> find_configuration(const Variables& variables, std::string_view name);

}
