#include "io/archive_path.h"

#include <map>

#include "samovar/error.h"
#include "samovar/sdk/archives.h"
#include "samovar/sdk/compression.h"

namespace samovar {
namespace {

std::unique_ptr<ArchiveReader> open_archive(const Files& files, const ArchivePath& path) {
  return files.services().get<Archives>().read(files.read(path.archive), path.archive);
}

/// Everything in the archive by entry name, with the folders that it only implies.
std::map<std::string, FileInfo> contents_of(const Files& files, const ArchivePath& path) {
  std::map<std::string, FileInfo> contents;
  const std::string root = path.root();
  const auto add = [&](const ArchiveEntry& entry) {
    contents[entry.name] = {root + entry.name, entry.is_folder ? FileInfo::Kind::Folder : FileInfo::Kind::File,
                            std::max<std::int64_t>(entry.size, 0), entry.modified, true};
  };
  const FileInfo archive = files.info(path.archive);
  if (archive.kind != FileInfo::Kind::File) return contents;
  add({"", true, 0, archive.modified});
  if (path.scheme == "gz") {
    const std::string_view name = short_name(path.archive);
    add({path.entry.empty() ? std::string(name.substr(0, name.rfind('.'))) : path.entry, false, 0, archive.modified});
    return contents;
  }
  const auto reader = open_archive(files, path);
  while (const auto entry = reader->next()) {
    add(*entry);
    const std::string& name = entry->name;
    for (std::size_t slash = name.find('/'); slash != std::string::npos; slash = name.find('/', slash + 1)) {
      if (!contents.contains(name.substr(0, slash))) add({name.substr(0, slash), true, 0, entry->modified});
    }
  }
  return contents;
}

}

std::unique_ptr<ByteSource> read_in_archive(const Files& files, const ArchivePath& path) {
  if (path.scheme == "gz") return gunzipping(files.read(path.archive), path.archive);
  auto reader = open_archive(files, path);
  while (const auto entry = reader->next()) {
    if (entry->name == path.entry && !entry->is_folder) return reader;
  }
  fail(ErrorKind::Io, "the archive {} has no file {}", path.archive, quote(path.entry));
}

FileInfo info_in_archive(const Files& files, const ArchivePath& path) {
  const auto contents = contents_of(files, path);
  const auto found = contents.find(path.entry);
  return found == contents.end() ? FileInfo{path.root() + path.entry} : found->second;
}

std::vector<FileInfo> list_in_archive(const Files& files, const ArchivePath& folder, bool deep) {
  const std::string prefix = folder.entry.empty() ? "" : folder.entry + "/";
  std::vector<FileInfo> found;
  for (const auto& [name, info] : contents_of(files, folder)) {
    const bool is_inside = !name.empty() && name.starts_with(prefix);
    if (is_inside && (deep || name.find('/', prefix.size()) == std::string::npos)) found.push_back(info);
  }
  return found;
}

}
