#pragma once

#include <string>
#include <vector>

#include "samovar/registry.h"
#include "samovar/sdk/options.h"

namespace samovar::cli {

/// What the reference says of a type.
struct TypeDescription {
  std::vector<std::string> ids;
  std::string family;
  std::string title;
  std::string summary;
  std::vector<std::string> notes{};
  std::vector<OptionInfo> options{};
};

TypeDescription describe_step(Registry& registry, const Registry::Listing& listing);
TypeDescription describe_job_entry(Registry& registry, const Registry::Listing& listing);

}
