#include "automation/server/children.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <memory>
#include <span>

namespace samovar::automation {
namespace {

/// While it lives, the thread takes no signal, so that a new process never runs the server's handlers.
class BlockedSignals {
 public:
  BlockedSignals() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before_);
  }
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

// The two functions below run between fork and exec in a process with threads, so they only make system calls.

[[noreturn]] void guard(std::span<std::atomic<pid_t>> slots, int lifeline, int lock, int patience_millis) {
  setsid();
  prctl(PR_SET_NAME, "etlauto-guard");
  dup2(lifeline, 0);
  dup2(lock, 1);
  close_range(2, ~0U, 0);
  for (bool is_alive = true; is_alive;) {
    pollfd watched{0, POLLIN, 0};
    char signs[64];
    const int ready = poll(&watched, 1, patience_millis);
    if (ready > 0) is_alive = read(0, signs, sizeof signs) > 0;
    if (ready != 0 && is_alive) continue;
    for (const std::atomic<pid_t>& slot : slots) {
      if (const pid_t group = slot; group > 0) kill(-group, SIGKILL);
    }
  }
  _exit(0);
}

struct Start {
  char* const* arguments;
  char* const* environment;
  const char* folder;
  int log;
  std::atomic<pid_t>* slot;
  int error = 0;
};

/// Shares the server's memory until the exec. It fills in its slot while it still holds the guardian's lifeline open.
__attribute__((no_sanitize("address", "thread"))) int become_script(void* argument) {
  Start& start = *static_cast<Start*>(argument);
  setpgid(0, 0);
  *start.slot = getpid();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  struct sigaction by_default {};
  for (int number = 1; number < SIGRTMIN; ++number) sigaction(number, &by_default, nullptr);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  dup2(start.log, STDOUT_FILENO);
  dup2(start.log, STDERR_FILENO);
  close_range(3, ~0U, 0);
  if (chdir(start.folder) == 0) execvpe(start.arguments[0], start.arguments, start.environment);
  start.error = errno;
  return 127;
}

std::vector<char*> pointers_to(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

}

Guardian::Guardian(std::size_t slots, int lock, int patience_millis) : slot_count_(slots) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) fail_with_errno("cannot start the guardian");
  const Descriptor far_end(ends[0], {});
  lifeline_ = Descriptor(ends[1], {});
  void* memory = mmap(nullptr, slots * sizeof(pid_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) fail_with_errno("cannot start the guardian");
  slots_ = static_cast<std::atomic<pid_t>*>(memory);
  const BlockedSignals blocked;
  process_ = fork();
  if (process_ == 0) guard({slots_, slots}, far_end.get(), lock, patience_millis);
  if (process_ < 0) fail_with_errno("cannot start the guardian");
}

Guardian::~Guardian() {
  shutdown(lifeline_.get(), SHUT_RDWR);
  while (waitpid(process_, nullptr, 0) < 0 && errno == EINTR) continue;
  munmap(slots_, slot_count_ * sizeof(pid_t));
}

void Guardian::reassure() { send(lifeline_.get(), "", 1, MSG_DONTWAIT | MSG_NOSIGNAL); }

std::atomic<pid_t>& Guardian::free_slot() {
  std::atomic<pid_t>* slot = std::find(slots_, slots_ + slot_count_, 0);
  if (slot == slots_ + slot_count_) fail(ErrorKind::Failure, "more scripts than AUTO_JOB_COUNT");
  return *slot;
}

Child::Child(const Launch& launch, Guardian& guardian) : slot_(guardian.free_slot()) {
  const Descriptor log(open(launch.log_file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666),
                       "cannot write " + launch.log_file);
  const std::vector<char*> arguments = pointers_to(launch.arguments);
  const std::vector<char*> environment = pointers_to(launch.environment);
  Start start{arguments.data(), environment.data(), launch.folder.c_str(), log.get(), &slot_};
  // For a script without a #! line, execvpe copies the arguments' pointers to the stack.
  const std::size_t stack_size = (1 << 16) + arguments.size() * 16;
  const auto stack = std::make_unique_for_overwrite<char[]>(stack_size);
  int handle = -1;
  const BlockedSignals blocked;
  process_ =
      clone(become_script, stack.get() + stack_size, CLONE_VM | CLONE_VFORK | CLONE_PIDFD | SIGCHLD, &start, &handle);
  if (process_ < 0) fail_with_errno("cannot start " + launch.arguments[0]);
  handle_ = Descriptor(handle, {});
  if (start.error == 0) return;
  reap();
  errno = start.error;
  fail_with_errno("cannot start " + launch.arguments[0]);
}

Child::~Child() {
  if (exit_code_) return;
  signal(SIGKILL);
  reap();
}

std::optional<int> Child::exit_code() {
  pollfd watched{handle_.get(), POLLIN, 0};
  if (!exit_code_ && poll(&watched, 1, 0) > 0) reap();
  return exit_code_;
}

void Child::signal(int number) {
  is_signalled_ = true;
  if (!exit_code_) kill(-process_, number);
}

void Child::reap() {
  // Until it is waited for, the id cannot pass to another process.
  if (is_signalled_) kill(-process_, SIGKILL);
  slot_ = 0;
  int status = 0;
  while (waitpid(process_, &status, 0) < 0 && errno == EINTR) continue;
  exit_code_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}
