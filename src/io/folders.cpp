#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "io/archive_path.h"
#include "io/in_place.h"
#include "io/staged_output.h"
#include "samovar/error.h"

namespace samovar {
namespace {

namespace fs = std::filesystem;

bool may_access(const std::string& path, int how) { return faccessat(AT_FDCWD, path.c_str(), how, AT_EACCESS) == 0; }

/// `ancestors` are the folders above, to which a link must not lead back.
void list_folder(const Files& files, const std::string& folder, bool deep, std::vector<struct stat>& ancestors,
                 std::vector<FileInfo>& found) {
  const auto status = status_of(folder);
  if (!status) fail_with_errno("cannot list " + folder);
  const auto is_this = [&](const struct stat& ancestor) { return is_same_file(ancestor, *status); };
  if (std::any_of(ancestors.begin(), ancestors.end(), is_this)) return;
  ancestors.push_back(*status);
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    const FileInfo info = files.info(entry->path());
    if (!info.exists() || is_scratch_name(short_name(info.path))) continue;
    found.push_back(info);
    if (deep && info.is_folder() && info.readable) list_folder(files, info.path, deep, ancestors, found);
  }
  if (error) fail(ErrorKind::Io, "cannot list {}: {}", folder, error.message());
  ancestors.pop_back();
}

/// The first half of a move to another file system.
void copy_tree(const Files& files, const fs::path& from, const fs::path& to) {
  const fs::file_status status = symlink_status(from);
  if (is_symlink(status)) {
    copy_symlink(from, to);
    return;
  }
  if (is_directory(status)) {
    create_directory(to, from);
    for (const auto& entry : fs::directory_iterator(from)) copy_tree(files, entry, to / entry.path().filename());
  } else if (is_regular_file(status)) {
    files.copy(from, to);
  } else {
    fail(ErrorKind::Io, "cannot move {} to another file system: it is not a plain file", from.string());
  }
  sync_to_disk(to);
}

}

FileInfo Files::info(const std::string& path) const {
  if (const auto inside = ArchivePath::of(path)) return info_in_archive(*this, *inside);
  const auto status = status_of(path);
  if (!status) return {path};
  return {path,
          S_ISDIR(status->st_mode) ? FileInfo::Kind::Folder : FileInfo::Kind::File,
          status->st_size,
          status->st_mtim.tv_sec * 1000 + status->st_mtim.tv_nsec / 1'000'000,
          may_access(path, R_OK),
          may_access(path, W_OK)};
}

std::vector<FileInfo> Files::list(const std::string& folder, bool deep) const {
  std::vector<FileInfo> found;
  if (const auto inside = ArchivePath::of(folder)) {
    found = list_in_archive(*this, *inside, deep);
  } else {
    std::vector<struct stat> ancestors;
    list_folder(*this, folder, deep, ancestors, found);
  }
  std::sort(found.begin(), found.end(), [](const FileInfo& a, const FileInfo& b) { return a.path < b.path; });
  return found;
}

void Files::create_folders(const std::string& path) const {
  if (ArchivePath::of(path)) fail(ErrorKind::Unsupported, "cannot create {}: it is inside an archive", path);
  std::error_code error;
  fs::create_directories(path, error);
  if (error) fail(ErrorKind::Io, "cannot create the folder {}: {}", path, error.message());
}

void Files::copy(const std::string& from, const std::string& to) const {
  const auto source = read(from);
  const auto status = status_of(from);
  const bool is_new = !status_of(to);
  const auto sink = Files(resolver_, services_, nullptr, context_).write(to, {});
  copy_bytes(*source, *sink, context_);
  sink->finish();
  if (!status || !S_ISREG(status->st_mode) || !fs::is_regular_file(to)) return;
  // Some file systems hold neither; the content is what counts.
  const std::array<timespec, 2> times{status->st_atim, status->st_mtim};
  utimensat(AT_FDCWD, to.c_str(), times.data(), 0);
  if (is_new) chmod(to.c_str(), status->st_mode & ACCESSPERMS);
}

void Files::move(const std::string& from, const std::string& to) const {
  FileWaiter waiter(context_);
  for (const std::string& path : {from, to}) mend_file(path, waiter);
  if (std::rename(from.c_str(), to.c_str()) == 0) return;
  if (errno != EXDEV) fail_with_errno("cannot move " + from + " to " + to);
  // Two mounts can show the same file.
  const auto source = status_of(from);
  const auto target = status_of(to);
  if (source && target && is_same_file(*source, *target)) return;
  const std::string staged = scratch_name(to);
  std::error_code ignored;
  try {
    copy_tree(*this, from, staged);
    fs::rename(staged, to);
    sync_to_disk(parent_folder(to));
    fs::remove_all(from);
  } catch (const fs::filesystem_error& error) {
    fs::remove_all(staged, ignored);
    fail(ErrorKind::Io, "cannot move {} to {}: {}", from, to, error.code().message());
  } catch (...) {
    fs::remove_all(staged, ignored);
    throw;
  }
}

void Files::remove(const std::string& path) const {
  if (std::remove(path.c_str()) != 0) fail_with_errno("cannot delete " + path);
}

}
