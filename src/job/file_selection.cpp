#include "samovar/sdk/file_selection.h"

#include <algorithm>

#include "samovar/sdk/safe_removal.h"

namespace samovar {
namespace {

void list_real_folders(const std::string& folder, Context& context, std::vector<FileInfo>& found) {
  context.check_stop();
  for (const FileInfo& item : context.files().list(folder, false)) {
    if (item.is_folder() && is_link(item.path)) continue;
    if (item.is_folder() && !item.readable) {
      context.log().warning(fmt::format("the folder {} cannot be read, and is left as it is", item.path));
      continue;
    }
    found.push_back(item);
    if (item.is_folder()) list_real_folders(item.path, context, found);
  }
}

}

Wildcard::Wildcard(std::string_view include, std::string_view exclude) {
  if (!include.empty()) include_.emplace(include);
  if (!exclude.empty()) exclude_.emplace(exclude);
}

void WildcardSettings::declare(Options& options, std::string_view subject) {
  options.add("wildcard", include, fmt::format("A regular expression that {} must match.", subject));
  options.add("wildcardexclude", exclude, fmt::format("A regular expression that {} must not match.", subject));
}

void MaskedPath::declare(Options& options) {
  options.add("name|source_filefolder", path, "A file or a folder.");
  options.add("filemask|wildcard", wildcard, "For a folder, a regular expression that a file's name must match.");
}

std::string path_of(const VarText& name, Context& context) { return context.files().resolve(context.expand(name)); }

FileInfo existing(const std::string& path, Context& context) {
  FileInfo info = context.files().info(path);
  if (!info.exists()) fail(ErrorKind::Io, "{} does not exist", path);
  return info;
}

std::string_view path_below(std::string_view folder, std::string_view path) {
  return path.substr(folder.size() + (folder.ends_with('/') ? 0 : 1));
}

std::vector<FileInfo> list_below(const std::string& folder, Descent descent, Context& context) {
  std::vector<FileInfo> found;
  if (descent == Descent::RealFolders) {
    list_real_folders(folder, context, found);
    std::sort(found.begin(), found.end(), [](const FileInfo& a, const FileInfo& b) { return a.path < b.path; });
    return found;
  }
  found = context.files().list(folder, descent == Descent::AllFolders);
  for (const FileInfo& item : found) {
    if (descent == Descent::AllFolders && item.is_folder() && !item.readable) {
      fail(ErrorKind::Io, "the folder {} cannot be read", item.path);
    }
  }
  return found;
}

std::vector<FileInfo> select_files(const FileInfo& source, const Wildcard& wildcard, Descent descent,
                                   Context& context) {
  if (!source.exists()) return {};
  if (!source.is_folder()) return {source};
  std::vector<FileInfo> files = list_below(source.path, descent, context);
  std::erase_if(files,
                [&](const FileInfo& file) { return file.is_folder() || !wildcard.admits(short_name(file.path)); });
  return files;
}

}
