#include "io/in_place.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "io/scratch_file.h"
#include "samovar/error.h"

namespace samovar {
namespace {

/// What a record says. During the copy the target ends, from `start` on, with a beginning of the content after `skip`.
struct Plan {
  std::int64_t appends = 0;
  std::int64_t start = 0;
  std::int64_t skip = 0;
  std::uint64_t content_inode = 0;
};

std::string content_name(const std::string& record) { return record + "-content"; }

void remove_record(const std::string& record) {
  unlink(content_name(record).c_str());
  unlink(record.c_str());
}

/// Exists and is locked during a copy. Where it cannot be made, as in a folder that is not writable, the copy goes
/// ahead without it.
class Record {
 public:
  explicit Record(const std::string& target)
      : name_(record_name(target)), file_(Descriptor::try_open(name_, O_CREAT | O_EXCL | O_RDWR, 0600)) {
    FileWaiter waiter(nullptr);
    if (file_) lock_file(file_, waiter);
  }
  Record(const Record&) = delete;
  Record& operator=(const Record&) = delete;
  ~Record() {
    if (file_) remove_record(name_);
  }

  void keep(const Plan& plan, const std::string& content, const std::string& target) {
    if (!file_ || link(content.c_str(), content_name(name_).c_str()) != 0) return;
    write_all(file_, {reinterpret_cast<const char*>(&plan), sizeof plan}, target);
  }

 private:
  std::string name_;
  Descriptor file_;
};

void cut_to(const Descriptor& file, std::int64_t size, const std::string& target) {
  if (ftruncate(file.number(), size) != 0) fail_with_errno("cannot write " + target);
}

/// Whether the target is as an interrupted copy leaves it.
bool is_cut_short(const Descriptor& target, const Descriptor& content, const Plan& plan) {
  const std::int64_t copied = target.status().st_size - plan.start;
  if (copied < 0 || copied >= content.status().st_size - plan.skip) return false;
  constexpr std::int64_t block = 1 << 17;
  std::vector<char> found(block);
  std::vector<char> wanted(block);
  for (std::int64_t at = 0; at < copied; at += block) {
    const std::int64_t size = std::min(block, copied - at);
    if (pread(target.number(), found.data(), size, plan.start + at) != size ||
        pread(content.number(), wanted.data(), size, plan.skip + at) != size || found != wanted) {
      return false;
    }
  }
  return true;
}

void carry_out(const Plan& plan, const std::string& target, const Descriptor& content) {
  Descriptor file = Descriptor::open(target, O_RDWR | O_APPEND);
  if (!is_cut_short(file, content, plan)) return;
  if (plan.appends != 0) {
    cut_to(file, plan.start, target);
  } else {
    copy_content(content, file.status().st_size, file, target);
  }
  file.close(target);
}

}

void append_in_place(const std::string& target, const Descriptor& file, const std::string& content, std::int64_t skip) {
  const Descriptor added = Descriptor::open(content, O_RDONLY);
  const Plan plan{1, file.status().st_size, skip, added.status().st_ino};
  Record record(target);
  record.keep(plan, content, target);
  try {
    copy_content(added, skip, file, target);
    Descriptor(fcntl(file.number(), F_DUPFD_CLOEXEC, 0)).close(target);  // flushes, and keeps the lock
  } catch (const Error&) {
    cut_to(file, plan.start, target);
    throw;
  }
}

void overwrite_in_place(const std::string& target, const std::string& content) {
  const Descriptor bytes = Descriptor::open(content, O_RDONLY);
  Descriptor file = Descriptor::open(target, O_WRONLY);
  Record record(target);
  record.keep({.content_inode = bytes.status().st_ino}, content, target);
  cut_to(file, 0, target);
  copy_content(bytes, 0, file, target);
  file.close(target);
}

void mend_file(const std::string& path, FileWaiter& waiter) {
  constexpr int plain_file = O_NOFOLLOW | O_NONBLOCK;
  const std::string target = follow_links(path);
  const std::string name = record_name(target);
  const Descriptor record = Descriptor::try_open(name, O_RDWR | plain_file);
  if (!record) return;
  // In a shared folder, anyone could have put a record there.
  const auto status = status_of(target);
  const uid_t author = record.status().st_uid;
  if (author != geteuid() && !(status && author == status->st_uid)) return;
  lock_file(record, waiter);
  if (record.status().st_nlink == 0) return;  // its copy has ended meanwhile

  Plan plan;
  const Descriptor content = Descriptor::try_open(content_name(name), O_RDONLY | plain_file);
  const bool has_plan = pread(record.number(), &plan, sizeof plan, 0) == sizeof plan;
  if (status && has_plan && content && content.status().st_ino == plan.content_inode) carry_out(plan, target, content);
  remove_record(name);
}

}
