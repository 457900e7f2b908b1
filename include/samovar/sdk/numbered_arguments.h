#pragma once

#include "samovar/sdk/options.h"

namespace SAMOVAR_API samovar {

/// The options <argument0>, <argument1> and so on, of an entry that starts something. The first empty one ends them.
inline void declare_numbered_arguments(Options& options, std::vector<VarText>& arguments) {
  do {
    const std::string path = "argument" + std::to_string(arguments.size());
    options.add(path, arguments.emplace_back(), "The first argument; `argument1` is the second, and so on.");
  } while (!arguments.back().empty());
  arguments.pop_back();
}

}
