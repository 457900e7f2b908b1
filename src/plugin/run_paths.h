#pragma once

#include "samovar/engine.h"
#include "samovar/sdk/files.h"
#include "samovar/sdk/strings.h"

namespace samovar {

/// The engine's path rules, then those of the variable SAMOVAR_MAP_PATH, which are joined by semicolons.
inline PathResolver run_paths(const Engine& engine, const Variables& variables) {
  std::vector<std::string> maps = engine.options().path_maps;
  const std::string more = variables.get("SAMOVAR_MAP_PATH");
  for (const std::string_view map : split(more, ';')) {
    if (!strip(map).empty()) maps.emplace_back(strip(map));
  }
  return {engine.options().base_directory, maps};
}

}
