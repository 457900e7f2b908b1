#pragma once

#include "samovar/engine.h"
#include "samovar/sdk/files.h"
#include "samovar/site.h"

namespace samovar {

/// The engine's path rules, then those of the variable SAMOVAR_MAP_PATH.
inline PathResolver run_paths(const Engine& engine, const Variables& variables) {
  return {engine.options().base_directory, with_site_maps(engine.options().path_maps, variables)};
}

}
