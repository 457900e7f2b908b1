#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>
#include <cerrno>

#include "samovar/sdk/entry.h"
#include "samovar/sdk/file_selection.h"

namespace samovar {
namespace {

struct CheckFilesLockedSettings {
  Subfolders subfolders;
  LineList<MaskedPath> list;

  void declare(Options& options) {
    subfolders.declare(options);
    list.declare(options);
  }
};

/// Linux has two kinds of lock, which do not see each other.
bool is_locked(const std::string& path) {
  const int file = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (file < 0) return false;
  struct flock range {};
  range.l_type = F_RDLCK;
  const bool has_range_lock = fcntl(file, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
  const bool has_file_lock = flock(file, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  close(file);
  return has_range_lock || has_file_lock;
}

class CheckFilesLocked : public JobEntry<CheckFilesLockedSettings> {
 public:
  static constexpr EntryTraits traits{
      .title = "Check files locked",
      .summary = "Is true unless a program holds a write lock on one of the files. A missing file is not locked."};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    for (const MaskedPath& line : settings().list.lines(result, context())) {
      if (line.path.empty()) continue;
      const FileInfo source = context().files().info(path_of(line.path, context()));
      for (const FileInfo& file : line.select(source, settings().subfolders.to_read(), context())) {
        if (is_locked(file.path)) fail(ErrorKind::Io, "{} is locked", file.path);
      }
    }
    result.success = true;
  }
};

}
}

SAMOVAR_ENTRY("CHECK_FILES_LOCKED", samovar::CheckFilesLocked);
