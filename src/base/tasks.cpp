#include "samovar/sdk/tasks.h"

#include <pthread.h>

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace samovar {

struct Task::State {
  enum Phase { Queued, Running, Done };

  bool claim() {
    Phase queued = Queued;
    return phase.compare_exchange_strong(queued, Running);
  }

  /// Requires a successful `claim`. What the work holds is released before anyone hears that it is done.
  void finish(bool run) {
    try {
      if (run) work();
    } catch (...) {
      failure = std::current_exception();
    }
    work = nullptr;
    const std::lock_guard lock(mutex);
    phase = Done;
    done.notify_all();
  }

  void wait() {
    std::unique_lock lock(mutex);
    done.wait(lock, [this] { return phase == Done; });
  }

  std::function<void()> work;
  std::exception_ptr failure;
  std::atomic<Phase> phase{Queued};
  std::mutex mutex;
  std::condition_variable done;
};

Task::~Task() {
  if (!state_) return;
  if (state_->claim()) state_->finish(false);
  state_->wait();
}

bool Task::is_done() const { return state_->phase == State::Done; }

bool Task::try_run() {
  if (!state_->claim()) return false;
  state_->finish(true);
  return true;
}

void Task::join() {
  if (!try_run()) state_->wait();
  if (state_->failure) std::rethrow_exception(std::exchange(state_->failure, nullptr));
}

struct TaskPool::State {
  void serve() {
    pthread_setname_np(pthread_self(), "samovar pool");
    std::unique_lock lock(mutex);
    while (true) {
      ++idle;
      wakeup.wait(lock, [this] { return closing || !queue.empty(); });
      --idle;
      if (closing) return;
      const std::shared_ptr<Task::State> task = std::move(queue.front());
      queue.pop_front();
      lock.unlock();
      if (task->claim()) task->finish(true);
      lock.lock();
    }
  }

  std::size_t parallelism = 1;
  std::mutex mutex;
  std::condition_variable wakeup;
  std::deque<std::shared_ptr<Task::State>> queue;
  std::vector<std::thread> workers;
  std::size_t idle = 0;
  bool closing = false;
};

TaskPool::TaskPool(std::size_t parallelism) : state_(std::make_unique<State>()) {
  state_->parallelism = std::max<std::size_t>(parallelism, 1);
}

TaskPool::~TaskPool() {
  {
    const std::lock_guard lock(state_->mutex);
    state_->closing = true;
  }
  state_->wakeup.notify_all();
  for (std::thread& worker : state_->workers) worker.join();
}

std::size_t TaskPool::parallelism() const { return state_->parallelism; }

Task TaskPool::spawn(std::function<void()> work) {
  Task task(std::make_shared<Task::State>());
  task.state_->work = std::move(work);
  {
    const std::lock_guard lock(state_->mutex);
    // Whoever waits for a task works too, so one core needs no worker.
    const std::size_t most_workers = state_->parallelism - 1;
    if (most_workers == 0) return task;
    if (state_->idle <= state_->queue.size() && state_->workers.size() < most_workers) {
      state_->workers.emplace_back(&State::serve, state_.get());
    }
    state_->queue.push_back(task.state_);
  }
  state_->wakeup.notify_one();
  return task;
}

void TaskPool::for_each(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next{0};
  const auto drain = [&] {
    try {
      for (std::size_t index = next++; index < count; index = next++) work(index);
    } catch (...) {
      next = count;
      throw;
    }
  };
  std::vector<Task> others;
  for (std::size_t i = 1; i < std::min(count, parallelism()); ++i) others.push_back(spawn(drain));
  drain();
  for (Task& task : others) task.join();
}

}
