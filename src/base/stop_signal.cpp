#include "base/stop_signal.h"

#include <utility>

namespace samovar {

void StopSignal::notify() {
  const std::lock_guard lock(mutex_);
  if (!raised_) return;
  wakeup_.notify_all();
  for (std::function<void()>& cancel : cancels_) {
    if (cancel) std::exchange(cancel, nullptr)();
  }
}

void StopSignal::sleep(std::chrono::nanoseconds time) {
  constexpr std::chrono::hours century{24 * 365 * 100};
  std::unique_lock lock(mutex_);
  wakeup_.wait_for(lock, std::min<std::chrono::nanoseconds>(time, century), [this] { return is_raised(); });
  check();
}

std::shared_ptr<void> StopSignal::on_stop(std::function<void()> cancel) {
  const std::lock_guard lock(mutex_);
  if (raised_) std::exchange(cancel, nullptr)();
  const auto position = cancels_.insert(cancels_.end(), std::move(cancel));
  return {this, [this, position](void* /*signal*/) {
            const std::lock_guard erasing(mutex_);
            cancels_.erase(position);
          }};
}

void log_failure(const Log& log, std::string_view message) noexcept {
  try {
    log.write(LogLevel::Error, message);
  } catch (...) {
  }
}

Error current_error(const std::string& step) {
  try {
    throw;
  } catch (const Error& error) {
    // A failure from a sub-flow keeps its own step's name in the message.
    return {error.kind(), error.step() == step ? error.cause() : error.what(), step};
  } catch (const Interrupted&) {
    return {ErrorKind::Stopped, "the run was stopped", step};
  } catch (const std::bad_alloc&) {
    return {ErrorKind::Failure, "out of memory", step};
  } catch (const std::exception& error) {
    return {ErrorKind::Failure, error.what(), step};
  } catch (...) {
    return {ErrorKind::Failure, "an exception of an unknown type", step};
  }
}

}
