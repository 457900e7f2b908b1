#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace samovar::test {

/// A fresh folder that is removed with all it holds.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const std::string& path() const { return path_; }
  std::string path(std::string_view name) const { return path_ + "/" + std::string(name); }
  /// Makes the folders on the way, and returns the file's path.
  std::string write(std::string_view name, std::string_view content) const;
  std::string read(std::string_view name) const;
  /// The relative path of every file, hidden ones too, sorted.
  std::vector<std::string> files() const;

 private:
  std::string path_;
};

}
