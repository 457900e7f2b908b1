#pragma once

#include <span>
#include <string_view>

namespace samovar::automation::console {

struct PageFile {
  std::string_view name;
  std::string_view text;
};

/// The files of page/, as the build embedded them.
std::span<const PageFile> page_files();

}
