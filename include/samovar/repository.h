#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "samovar/trans_meta.h"
#include "samovar/variables.h"

namespace SAMOVAR_API samovar {

class PathResolver;

/// An entry of repositories.xml.
struct RepositoryInfo {
  std::string name;
  std::string description;
  std::string type;            ///< Such as "KettleFileRepository".
  std::string base_directory;  ///< Of a file repository, with variables expanded.
  bool hides_hidden_files = false;
};

/// In the file's order; none if the site has no repositories.xml.
std::vector<RepositoryInfo> list_repositories(const Variables& variables);

/// A folder tree that holds flows as <root>/<directory>/<name>.ktr or .kjb. A directory is a path within the
/// repository, such as "/sales/daily"; the empty one is the root. An extension is ".ktr" or ".kjb".
class FileRepository {
 public:
  /// `root` is absolute, as in FlowSource::repository_root.
  explicit FileRepository(std::string root, bool hides_hidden_files = false);
  /// Throws an Unsupported error unless the entry is a file repository, and an Io error if its folder is missing.
  static FileRepository open(const RepositoryInfo& info, const PathResolver& resolver);

  bool has_directory(std::string_view directory) const;
  /// The names of the folders in a directory, sorted.
  std::vector<std::string> directories(std::string_view directory) const;
  /// The names of the flows in a directory, sorted and without the extension.
  std::vector<std::string> flows(std::string_view directory, std::string_view extension) const;
  /// Throws an Invalid error that names the flow if there is none.
  FlowSource find(std::string_view directory, std::string_view name, std::string_view extension) const;

 private:
  std::string root_;
  bool hides_hidden_files_;
};

}
