#include "io/staged_output.h"

#include <fcntl.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "io/in_place.h"
#include "samovar/error.h"

namespace samovar {
namespace {

/// The one name of the file that writing to `path` would change or create.
std::string real_name(const std::string& path) {
  const std::filesystem::path target = follow_links(path);
  std::error_code error;
  const std::filesystem::path folder = canonical(target.parent_path(), error);
  if (error) fail(ErrorKind::Io, "cannot write {}: its folder cannot be used: {}", path, error.message());
  return folder / target.filename();
}

/// For a file that may be written in a folder that may not.
ScratchFile scratch_elsewhere(const std::string& target) {
  std::error_code ignored;
  auto file = ScratchFile::create(std::filesystem::temp_directory_path(ignored) / short_name(target), 0600);
  if (!file) fail_with_errno("cannot make a temporary file for " + target);
  return std::move(*file);
}

bool rename_with(const std::string& from, const std::string& to, unsigned flags) {
  return renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), flags) == 0;
}

void copy_access_list(const std::string& from, const Descriptor& to) {
  constexpr const char* name = "system.posix_acl_access";
  std::string list(std::max<ssize_t>(getxattr(from.c_str(), name, nullptr, 0), 0), '\0');
  if (list.empty() || getxattr(from.c_str(), name, list.data(), list.size()) <= 0) {
    fremovexattr(to.number(), name);
  } else if (fsetxattr(to.number(), name, list.data(), list.size(), 0) != 0) {
    fail_with_errno("cannot keep the permissions of " + from);
  }
}

}

StagedOutput::StagedOutput(const std::string& path, bool append, OutputJournal* journal, bool is_final)
    : target_(real_name(path)),
      appends_(append),
      is_final_(is_final || journal == nullptr),
      journal_(journal != nullptr ? journal->state_.get() : nullptr) {
  const bool exists = faccessat(AT_FDCWD, target_.c_str(), W_OK, AT_EACCESS) == 0;
  if (!exists && errno != ENOENT) fail_with_errno("cannot write " + path);
  if (auto beside = ScratchFile::create(target_, exists ? 0600 : 0666)) {
    file_.emplace(std::move(*beside));
  } else if (exists && (errno == EACCES || errno == EROFS)) {
    file_.emplace(scratch_elsewhere(target_));
    is_beside_ = false;
  } else {
    fail_with_errno("cannot write " + path);
  }
  if (exists) {
    if (const auto old = status_of(target_)) take_attributes(*old);
  }
  if (journal_ != nullptr) {
    const std::scoped_lock lock(journal_->mutex);
    changes_at_start_ = journal_->changes.size();
  }
}

void StagedOutput::publish(std::int64_t header_size, FileWaiter& waiter) {
  std::unique_lock<std::mutex> lock;
  if (journal_ != nullptr) lock = std::unique_lock(journal_->mutex);
  if (journal_ != nullptr && !appends_ && yields_to_rivals()) return;
  Change change = appends_ ? append(header_size, waiter) : replace();
  change.target = target_;
  change.appends = appends_;
  change.is_final = is_final_;
  if (is_final_) change.drop_backup();
  if (journal_ == nullptr) return;
  journal_->by_target.emplace(target_, journal_->changes.size());
  journal_->changes.push_back(std::move(change));
}

/// Kettle empties a file when it opens it, so there a writer does not wipe out what the run's other steps write to that
/// file meanwhile. Flows rely on that with two branches of which one gets no rows.
bool StagedOutput::yields_to_rivals() {
  const auto [first, last] = journal_->by_target.equal_range(target_);
  const Change* first_append = nullptr;
  for (auto entry = first; entry != last; ++entry) {
    const Change& rival = journal_->changes[entry->second];
    if (entry->second < changes_at_start_ || rival.result.st_size == rival.start) continue;
    if (rival.appends) {
      if (first_append == nullptr) first_append = &rival;
    } else if (file_->descriptor().status().st_size == 0) {
      return true;
    } else {
      fail(ErrorKind::Io, "two steps or copies write {} at the same time; let them append, or give each its own file",
           target_);
    }
  }
  if (first_append != nullptr) {
    copy_content(Descriptor::open(target_, O_RDONLY), first_append->start, file_->descriptor(), target_);
  }
  return false;
}

/// False if the owner cannot be kept.
bool StagedOutput::take_attributes(const struct stat& old) {
  const Descriptor& file = file_->descriptor();
  const struct stat staged = file.status();
  const bool has_owner = (staged.st_uid == old.st_uid && staged.st_gid == old.st_gid) ||
                         fchown(file.number(), old.st_uid, old.st_gid) == 0;
  if (!has_owner) return false;
  copy_access_list(target_, file);
  return staged.st_mode == old.st_mode || fchmod(file.number(), old.st_mode & ALLPERMS) == 0;
}

/// False if the name is taken.
bool StagedOutput::create() {
  const std::string& name = file_->close();
  if (rename_with(name, target_, RENAME_NOREPLACE)) {
    file_->release();
    return true;
  }
  // Network file systems lack that flag, and some lack hard links too.
  if (errno != EEXIST && link(name.c_str(), target_.c_str()) == 0) return true;
  if (errno == EEXIST) return false;
  if (!rename_with(name, target_, 0)) fail_with_errno("cannot write " + target_);
  file_->release();
  return true;
}

Change StagedOutput::replace() {
  Change change{.result = file_->descriptor().status()};
  auto old = status_of(target_);
  if (!old && create()) return change;
  if (!old) old = status_of(target_);
  if (!old || !S_ISREG(old->st_mode)) fail(ErrorKind::Io, "cannot write {}: it is no longer a plain file", target_);
  if (!is_beside_ || old->st_nlink > 1 || !take_attributes(*old)) return replace_content();

  change.kind = Change::Kind::Replaced;
  const std::string& name = file_->close();
  if (rename_with(name, target_, RENAME_EXCHANGE)) {
    change.backup = file_->release();
    return change;
  }
  change.backup = scratch_name(target_);
  if (link(target_.c_str(), change.backup.c_str()) == 0 && rename_with(name, target_, 0)) {
    file_->release();
    return change;
  }
  change.drop_backup();
  return replace_content();
}

/// For a file that a rename would damage or cannot reach: one with other hard links or another owner, or a mount point.
Change StagedOutput::replace_content() {
  auto beside = ScratchFile::create(target_, 0600);
  ScratchFile backup = beside ? std::move(*beside) : scratch_elsewhere(target_);
  const Descriptor old = Descriptor::open(target_, O_RDONLY);
  copy_content(old, 0, backup.descriptor(), target_);
  backup.close();
  Change change{Change::Kind::Overwritten, target_, backup.release(), old.status()};
  try {
    overwrite_in_place(target_, file_->close());
  } catch (const Error&) {
    file_.reset();  // makes room
    change.undo();
    change.drop_backup();
    throw;
  }
  change.result = old.status();
  return change;
}

Change StagedOutput::append(std::int64_t header_size, FileWaiter& waiter) {
  Change change{.result = file_->descriptor().status()};
  Descriptor file;
  do {  // the file may be replaced or removed while this waits for the lock
    if (!status_of(target_) && create()) return change;
    file = Descriptor::open(target_, O_WRONLY | O_APPEND);
    lock_file(file, waiter);
  } while (!is_same_file(file.status(), status_of(target_).value_or(change.result)));

  mend_file(target_, waiter);  // the run that held the lock may have been killed
  change.kind = Change::Kind::Appended;
  change.start = file.status().st_size;
  append_in_place(target_, file, file_->close(), change.start > 0 ? header_size : 0);
  change.result = file.status();
  return change;
}

}
