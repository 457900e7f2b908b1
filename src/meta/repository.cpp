#include "samovar/repository.h"

#include <algorithm>
#include <filesystem>

#include "samovar/error.h"
#include "samovar/sdk/files.h"
#include "samovar/site.h"

namespace samovar {
namespace {

namespace fs = std::filesystem;

/// With a slash before each part and none after, or "/". It cannot climb above the root.
std::string normal_directory(std::string_view directory) {
  std::string normal = fs::path(fmt::format("/./{}/", directory)).lexically_normal();
  if (normal.size() > 1) normal.pop_back();
  return normal;
}

/// The sorted names in a folder that `name_of` gives for its entries; an empty one leaves the entry out.
template <class NameOf>
std::vector<std::string> list_folder(const std::string& path, bool hides_hidden_files, const NameOf& name_of) {
  std::vector<std::string> names;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, error)) {
    std::string name = name_of(entry);
    if (!name.empty() && !(hides_hidden_files && name.starts_with('.'))) names.push_back(std::move(name));
  }
  if (error) fail(ErrorKind::Io, "cannot list {}: {}", path, error.message());
  std::sort(names.begin(), names.end());
  return names;
}

}

std::vector<RepositoryInfo> list_repositories(const Variables& variables) {
  const auto file = find_configuration(variables, "repositories.xml");
  if (!file) return {};
  const XmlDocument document = XmlDocument::parse(file->bytes, file->path);
  std::vector<RepositoryInfo> repositories;
  for (const XmlNode& node : document.root().children("repository")) {
    repositories.push_back({.name = std::string(node.text("name")),
                            .description = std::string(node.text("description")),
                            .type = std::string(node.text("id").empty() ? "KettleDatabaseRepository" : node.text("id")),
                            .base_directory = variables.expand(node.text("base_directory")),
                            .hides_hidden_files = node.flag("hides_hidden_files")});
  }
  return repositories;
}

FileRepository::FileRepository(std::string root, bool hides_hidden_files)
    : root_(std::move(root)), hides_hidden_files_(hides_hidden_files) {}

FileRepository FileRepository::open(const RepositoryInfo& info, const PathResolver& resolver) {
  if (info.type != "KettleFileRepository") {
    fail(ErrorKind::Unsupported, "repository {} is a {}; only file repositories are supported", quote(info.name),
         info.type);
  }
  FileRepository repository(resolver.resolve(info.base_directory), info.hides_hidden_files);
  if (!repository.has_directory("/")) {
    fail(ErrorKind::Io, "the base directory {} of repository {} is missing", repository.root_, quote(info.name));
  }
  return repository;
}

bool FileRepository::has_directory(std::string_view directory) const {
  std::error_code error;
  return fs::is_directory(root_ + normal_directory(directory), error);
}

std::vector<std::string> FileRepository::directories(std::string_view directory) const {
  return list_folder(root_ + normal_directory(directory), hides_hidden_files_, [](const fs::directory_entry& entry) {
    const fs::path name = entry.path().filename();
    return entry.is_directory() && name != ".meta" ? name.string() : "";  // .meta is Kettle's metastore
  });
}

std::vector<std::string> FileRepository::flows(std::string_view directory, std::string_view extension) const {
  return list_folder(root_ + normal_directory(directory), hides_hidden_files_, [&](const fs::directory_entry& entry) {
    return entry.is_regular_file() && entry.path().extension() == extension ? entry.path().stem().string() : "";
  });
}

FlowSource FileRepository::find(std::string_view directory, std::string_view name, std::string_view extension) const {
  const std::string folder = normal_directory(directory);
  const std::string file = fs::path(fmt::format("{}{}/{}{}", root_, folder, name, extension)).lexically_normal();
  std::error_code error;
  if (!fs::is_regular_file(file, error)) {
    fail(ErrorKind::Invalid, "the repository has no {} in {}: there is no file {}", quote(name), folder, file);
  }
  return {.file = file, .repository_root = root_, .repository_directory = folder};
}

}
