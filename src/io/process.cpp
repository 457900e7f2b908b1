#include "samovar/sdk/process.h"
#include "samovar/sdk/activity.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <map>

#include "io/descriptor.h"
#include "samovar/error.h"
#include "samovar/sdk/files.h"

namespace samovar {
namespace {

/// One of a child's outputs, cut into lines at LF, CR or both.
class LinePipe {
 public:
  LinePipe(ProcessStream stream, const LineHandler& on_line) : stream_(stream), on_line_(on_line) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_with_errno("cannot make a pipe");
    ours_ = Descriptor(ends[0]);
    theirs_ = Descriptor(ends[1]);
    fcntl(ours_.number(), F_SETFL, O_NONBLOCK);
  }

  Descriptor take_child_end() { return std::move(theirs_); }
  pollfd watch() const { return {ours_.number(), POLLIN, 0}; }

  /// Reads as much as the pipe can hold, so that one call after the child's end gets all that it wrote.
  void read_available() {
    if (!ours_) return;
    block_.resize(std::max(fcntl(ours_.number(), F_GETPIPE_SZ), 1 << 16));
    const ssize_t size = read(ours_.number(), block_.data(), block_.size());
    if (size == 0) ours_ = Descriptor();
    for (ssize_t at = 0; at < size; ++at) take(block_[at]);
  }
  void finish() {
    if (!line_.empty()) end_line();
  }

 private:
  static constexpr std::size_t longest_line = std::size_t{16} << 20;

  void take(char byte) {
    const bool follows_return = std::exchange(last_, byte) == '\r';
    if (byte == '\r' || (byte == '\n' && !follows_return) || line_.size() == longest_line) end_line();
    if (byte != '\r' && byte != '\n') line_ += byte;
  }
  void end_line() {
    on_line_(stream_, line_);
    line_.clear();
  }

  ProcessStream stream_;
  const LineHandler& on_line_;
  Descriptor ours_;
  Descriptor theirs_;
  std::vector<char> block_;
  std::string line_;
  char last_ = 0;
};

std::vector<std::string> environment_with(const Command& command) {
  std::map<std::string, std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    entries.emplace(text.substr(0, text.find('=')), text);
  }
  for (const auto& [name, value] : command.environment) entries[name] = fmt::format("{}={}", name, value);
  std::vector<std::string> texts;
  texts.reserve(entries.size());
  for (auto& [name, text] : entries) texts.push_back(std::move(text));
  return texts;
}

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  for (std::string& text : texts) {
    if (text.find('\0') != std::string::npos) fail(ErrorKind::Data, "a command cannot hold a NUL character");
    pointers.push_back(text.data());
  }
  pointers.push_back(nullptr);
  return pointers;
}

pid_t spawn(const Command& command, const std::string& folder, const Descriptor& output, const Descriptor& error) {
  if (command.arguments.empty()) fail(ErrorKind::Data, "the command is empty");
  std::vector<std::string> arguments = command.arguments;
  arguments.insert(arguments.begin(), "/bin/sh");
  std::vector<std::string> environment = environment_with(command);
  const std::vector<char*> argv = pointers_to(arguments);
  const std::vector<char*> envp = pointers_to(environment);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output.number(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, error.number(), STDERR_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t child = 0;
  int failure = posix_spawnp(&child, argv[1], &actions, &attributes, argv.data() + 1, envp.data());
  // As in Java, an executable script without "#!" is one for the shell.
  if (failure == ENOEXEC) failure = posix_spawn(&child, argv[0], &actions, &attributes, argv.data(), envp.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  errno = failure;
  if (failure != 0) fail_with_errno(fmt::format("cannot run {} in {}", quote(command.arguments[0]), folder));
  return child;
}

/// Ends the child's process group unless the child has been seen to end.
class Child {
 public:
  explicit Child(pid_t id) : id_(id), ending_(static_cast<int>(syscall(SYS_pidfd_open, id, 0))) {}
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    if (id_ == 0) return;
    kill(-id_, SIGTERM);
    pollfd ending = watch();
    poll(&ending, 1, 1000);
    kill(-id_, SIGKILL);
    while (waitpid(id_, nullptr, 0) < 0 && errno == EINTR) continue;
  }

  pollfd watch() const { return {ending_.number(), POLLIN, 0}; }
  /// How long to wait for `watch`, which an old kernel never makes ready.
  int patience() const { return ending_ ? -1 : 20; }

  std::optional<int> exit_status() {
    int status = 0;
    const pid_t ended = waitpid(id_, &status, WNOHANG);
    if (ended == 0) return {};
    id_ = 0;
    if (ended < 0) fail_with_errno("cannot learn how a command ended");
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }

 private:
  pid_t id_;
  Descriptor ending_;
};

}

int run_process(const Command& command, Context& context, const LineHandler& on_line) {
  context.check_stop();
  LinePipe output(ProcessStream::Output, on_line);
  LinePipe error(ProcessStream::Error, on_line);
  const std::string folder = command.folder.empty() ? context.files().resolve(".") : command.folder;
  Child child(spawn(command, folder, output.take_child_end(), error.take_child_end()));
  const Activity activity(&context, "running " + command.arguments.front());
  FileWaiter waiter(&context);
  // The child's end counts, not that of the pipes, which a program that it left running may hold.
  std::optional<int> status;
  while (!status) {
    waiter.wait({output.watch(), error.watch(), child.watch()}, child.patience());
    context.check_stop();
    status = child.exit_status();
    output.read_available();
    error.read_available();
  }
  output.finish();
  error.finish();
  return *status;
}

}
