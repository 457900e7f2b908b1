#include "cli/process.h"

#include <fcntl.h>
#include <malloc.h>
#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdint>
#include <ctime>
#include <utility>

namespace samovar::cli {
namespace {

// A signal handler can reach nothing but globals.
sem_t wake_watcher;
std::atomic<int> stop_signal{0};
std::atomic<bool> status_is_wanted{false};
std::atomic<std::int64_t> stop_millis{0};

void handle(int signal, void (*handler)(int)) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(signal, &action, nullptr);
}

void on_stop_signal(int signal) {
  // `timeout` and a closing terminal each send their one request twice: to the process and to its group.
  constexpr std::int64_t echo_millis = 200;
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  const std::int64_t millis = now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
  std::int64_t first = 0;
  if (stop_millis.compare_exchange_strong(first, millis)) {
    stop_signal = signal;
    sem_post(&wake_watcher);
  } else if (millis - first > echo_millis) {
    handle(signal, SIG_DFL);
    raise(signal);
  }
}

bool is_ignored(int signal) {
  struct sigaction action {};
  sigaction(signal, nullptr, &action);
  return action.sa_handler == SIG_IGN;
}

}

void prepare_process() {
  // Were a standard stream closed, a data file would get its number, and the log with it.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
  // The write fails instead, and there is no status to tell yet. A child process would inherit SIG_IGN, but not a
  // handler.
  for (const int signal : {SIGPIPE, SIGXFSZ, SIGUSR1}) handle(signal, [](int /*signal*/) {});
  // Batches come and go all the time: keep their blocks, and do not map and fault them in again and again.
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
  mallopt(M_TOP_PAD, 1 << 20);
}

void SignalWatch::watch(const Actions& actions) {
  Clock::time_point next_tick = actions.tick ? Clock::now() : Clock::time_point::max();
  for (bool has_stopped = false; !is_ending_;) {
    if (stop_signal != 0 && !std::exchange(has_stopped, true)) actions.stop(stop_signal);
    if (status_is_wanted.exchange(false) && actions.tell) actions.tell();
    if (Clock::now() >= next_tick) next_tick = actions.tick();
    const std::int64_t nanos = next_tick.time_since_epoch().count();
    const timespec until{nanos / 1'000'000'000, nanos % 1'000'000'000};
    sem_clockwait(&wake_watcher, CLOCK_MONOTONIC, &until);
  }
}

SignalWatch::SignalWatch(Actions actions) {
  sem_init(&wake_watcher, 0, 0);
  watcher_ = std::thread(&SignalWatch::watch, this, std::move(actions));
  handle(SIGUSR1, [](int /*signal*/) {
    status_is_wanted = true;
    sem_post(&wake_watcher);
  });
  handle(SIGINT, on_stop_signal);
  handle(SIGTERM, on_stop_signal);
  if (!is_ignored(SIGHUP)) handle(SIGHUP, on_stop_signal);  // as it is under nohup
}

/// The handlers stay, so that a late signal does not turn a finished run into a failed one.
SignalWatch::~SignalWatch() {
  is_ending_ = true;
  sem_post(&wake_watcher);
  watcher_.join();
}

int signal_exit_code(int otherwise) { return stop_signal != 0 ? 128 + stop_signal : otherwise; }

}
