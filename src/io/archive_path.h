#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "samovar/sdk/files.h"

namespace samovar {

/// The parts of an address such as "zip:file:///data/a.zip!/in/b.csv".
struct ArchivePath {
  std::string scheme;
  std::string archive;  ///< A resolved path, which may itself lie in an archive.
  std::string entry;    ///< No slash at either end; empty for the root.

  /// Empty if the resolved path is a plain one.
  static std::optional<ArchivePath> of(std::string_view path);
  std::string root() const { return scheme + ":" + file_address(archive) + "!/"; }
};

std::unique_ptr<ByteSource> read_in_archive(const Files& files, const ArchivePath& path);
FileInfo info_in_archive(const Files& files, const ArchivePath& path);
/// In no particular order.
std::vector<FileInfo> list_in_archive(const Files& files, const ArchivePath& folder, bool deep);

}
