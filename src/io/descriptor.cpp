#include "io/descriptor.h"

#include <fcntl.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <filesystem>
#include <vector>

#include "samovar/error.h"

namespace samovar {
namespace {

/// Holds back, on this thread, the signals by which a failed write would end the host's process.
class WriteSignalsHeld {
 public:
  WriteSignalsHeld() {
    sigemptyset(&held_);
    sigaddset(&held_, SIGPIPE);
    sigaddset(&held_, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &held_, &before_);
  }
  WriteSignalsHeld(const WriteSignalsHeld&) = delete;
  WriteSignalsHeld& operator=(const WriteSignalsHeld&) = delete;
  ~WriteSignalsHeld() {
    const timespec no_wait{};
    sigtimedwait(&held_, nullptr, &no_wait);
    pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  }

 private:
  sigset_t held_{};
  sigset_t before_{};
};

}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  return *this;
}

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

Descriptor Descriptor::try_open(const std::string& path, int flags, mode_t mode) {
  return Descriptor(::open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY, mode));
}

Descriptor Descriptor::open(const std::string& path, int flags, mode_t mode) {
  Descriptor file = try_open(path, flags, mode);
  if (!file) fail_with_errno(((flags & O_ACCMODE) == O_RDONLY ? "cannot read " : "cannot write ") + path);
  return file;
}

struct stat Descriptor::status() const {
  struct stat status {};
  if (fstat(number_, &status) != 0) fail_with_errno("cannot examine an open file");
  return status;
}

void Descriptor::close(const std::string& path) {
  if (::close(std::exchange(number_, -1)) != 0) fail_with_errno("cannot write " + path);
}

void FileWaiter::until_ready(const Descriptor& file, short events) { wait({{file.number(), events, 0}}, -1); }

void FileWaiter::pause() { wait({}, 20); }

void FileWaiter::wait(std::vector<pollfd> watched, int milliseconds) {
  if (context_ != nullptr && !wake_) {
    wake_ = Descriptor(eventfd(0, EFD_CLOEXEC));
    if (!wake_) fail_with_errno("cannot wait for a file");
    subscription_ = context_->on_stop([wake = wake_.number()] { eventfd_write(wake, 1); });
  }
  watched.push_back({wake_.number(), POLLIN, 0});
  int ready = 0;
  while ((ready = poll(watched.data(), watched.size(), milliseconds)) < 0) {
    if (errno != EINTR) fail_with_errno("cannot wait for a file");
  }
  if (ready == 1 && watched.back().revents != 0) throw Interrupted{};
}

std::optional<struct stat> status_of(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return {};
  return status;
}

std::string follow_links(const std::string& path) {
  std::filesystem::path target = path;
  std::error_code error;
  for (int depth = 0; depth < 40 && is_symlink(target, error); ++depth) {
    target = target.parent_path() / read_symlink(target, error);
  }
  return target;
}

void write_all(const Descriptor& file, std::string_view bytes, const std::string& path, FileWaiter* waiter) {
  const WriteSignalsHeld held;
  while (!bytes.empty()) {
    const ssize_t written = write(file.number(), bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno == EAGAIN && waiter != nullptr) {
      waiter->until_ready(file, POLLOUT);
    } else if (errno != EINTR) {
      fail_with_errno("cannot write " + path);
    }
  }
}

void copy_content(const Descriptor& from, std::int64_t offset, const Descriptor& to, const std::string& path) {
  std::vector<char> block(std::size_t{1} << 17);
  while (const ssize_t size = pread(from.number(), block.data(), block.size(), offset)) {
    if (size < 0) fail_with_errno("cannot copy to " + path);
    write_all(to, {block.data(), static_cast<std::size_t>(size)}, path);
    offset += size;
  }
}

void lock_file(const Descriptor& file, FileWaiter& waiter) {
  // Any other error means a file system without locks, where writing must still work.
  while (flock(file.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) waiter.pause();
}

void sync_to_disk(const std::string& path) {
  const Descriptor file = Descriptor::open(path, O_RDONLY | O_NONBLOCK);
  if (fsync(file.number()) != 0 && errno != EINVAL) fail_with_errno("cannot write " + path);
}

}
