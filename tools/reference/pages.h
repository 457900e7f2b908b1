#pragma once

#include <map>
#include <string>

#include "samovar/registry.h"

namespace samovar::reference {

/// Markdown texts by file name.
using Pages = std::map<std::string, std::string>;

/// A page for each plugin family, made from the options that its types declare, and the index README.md.
Pages step_pages(Registry& registry);
Pages entry_pages(Registry& registry);

}
