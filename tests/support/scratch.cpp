#include "support/scratch.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "samovar/error.h"

namespace samovar::test {

namespace fs = std::filesystem;

Scratch::Scratch() : path_(fs::temp_directory_path() / "samovar-test-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) fail_with_errno("cannot create " + path_);
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string Scratch::write(std::string_view name, std::string_view content) const {
  const fs::path file = path(name);
  fs::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << content;
  return file;
}

std::string Scratch::read(std::string_view name) const {
  const std::ifstream file(path(name), std::ios::binary);
  if (!file) fail_with_errno("cannot read " + path(name));
  std::ostringstream content;
  content << file.rdbuf();
  return content.str();
}

std::vector<std::string> Scratch::files() const {
  std::vector<std::string> names;
  for (const auto& entry : fs::recursive_directory_iterator(path_)) {
    if (!entry.is_directory()) names.push_back(entry.path().lexically_relative(path_));
  }
  std::sort(names.begin(), names.end());
  return names;
}

}
