// Preloaded into a program, it counts the calls that change files, and makes one of them go wrong.
//   FAULT_AT    the number of the call, from 1
//   FAULT_KIND  "once" or "lasting" for a full disk, else the number of a signal to send there
// It says "fault injected" on stderr when that call comes.

#include <dlfcn.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace {

/// `needs_space`: on a full disk, such a call keeps failing.
bool fails(bool needs_space) {
  static std::atomic<long> calls{0};
  static const long at = std::atol(std::getenv("FAULT_AT"));
  static const char* kind = std::getenv("FAULT_KIND");
  const long call = ++calls;
  constexpr std::string_view notice = "fault injected\n";
  if (call == at) syscall(SYS_write, 2, notice.data(), notice.size());
  if (const int signal = std::atoi(kind); signal != 0) {
    if (call == at) syscall(SYS_kill, getpid(), signal);
    return false;
  }
  if (call != at && !(call > at && needs_space && std::string_view(kind) == "lasting")) return false;
  errno = ENOSPC;
  return true;
}

bool fails_on(int descriptor) {
  struct stat status {};
  return descriptor > 2 && fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && fails(true);
}

template <class Function>
Function* real(Function* /*own*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): those of the C library are reserved
#pragma GCC visibility push(default)
extern "C" {

ssize_t write(int file, const void* bytes, size_t size) {
  return fails_on(file) ? -1 : real(write, "write")(file, bytes, size);
}

ssize_t pwrite(int file, const void* bytes, size_t size, off_t at) {
  return fails_on(file) ? -1 : real(pwrite, "pwrite")(file, bytes, size, at);
}

ssize_t pwrite64(int file, const void* bytes, size_t size, off_t at) { return pwrite(file, bytes, size, at); }

int fdatasync(int file) { return fails_on(file) ? -1 : real(fdatasync, "fdatasync")(file); }

int linkat(int from_folder, const char* from, int to_folder, const char* to, int flags) {
  return fails(true) ? -1 : real(linkat, "linkat")(from_folder, from, to_folder, to, flags);
}

int link(const char* from, const char* to) { return fails(true) ? -1 : real(link, "link")(from, to); }

int renameat2(int from_folder, const char* from, int to_folder, const char* to, unsigned flags) {
  return fails(false) ? -1 : real(renameat2, "renameat2")(from_folder, from, to_folder, to, flags);
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
