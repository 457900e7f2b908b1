#pragma once

#include <poll.h>
#include <sys/stat.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "samovar/sdk/context.h"

namespace samovar {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  /// Not open, with errno set, if the file cannot be opened. No child process inherits it.
  static Descriptor try_open(const std::string& path, int flags, mode_t mode = 0666);
  static Descriptor open(const std::string& path, int flags, mode_t mode = 0666);

  int number() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }
  struct stat status() const;
  /// Reports the write errors that a network file system holds back until now.
  void close(const std::string& path);

 private:
  int number_;
};

/// Waits without using the processor, and throws Interrupted if the run stops first.
class FileWaiter {
 public:
  /// Without a context, nothing interrupts.
  explicit FileWaiter(Context* context) : context_(context) {}

  void until_ready(const Descriptor& file, short events);
  /// A short pause, for what cannot be polled.
  void pause();
  /// Until one of them is ready or the time is up. A negative time has no end.
  void wait(std::vector<pollfd> watched, int milliseconds);

 private:
  Context* context_;
  Descriptor wake_;
  std::shared_ptr<void> subscription_;
};

/// Empty, with errno set, if there is no such file. Follows links.
std::optional<struct stat> status_of(const std::string& path);
/// Where the path leads if it is a symbolic link, whether or not there is such a file; else the path itself.
std::string follow_links(const std::string& path);
inline bool is_same_file(const struct stat& a, const struct stat& b) {
  return a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

/// A closed pipe or a size limit is an error here, not a signal. `waiter` is for a descriptor that does not block.
void write_all(const Descriptor& file, std::string_view bytes, const std::string& path, FileWaiter* waiter = nullptr);
/// Writes all of `from` that follows `offset` at the position of `to`.
void copy_content(const Descriptor& from, std::int64_t offset, const Descriptor& to, const std::string& path);
/// Takes the advisory lock, which closing the descriptor gives up.
void lock_file(const Descriptor& file, FileWaiter& waiter);

/// Waits until a file or a folder is on disk.
void sync_to_disk(const std::string& path);

}
