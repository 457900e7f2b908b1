#include "capi/run_outputs.h"

#include <algorithm>
#include <cerrno>

#include "base/stop_signal.h"
#include "capi/arrow.h"

namespace samovar {

class RunOutputs::Stream {
 public:
  static void attach(std::shared_ptr<RunOutputs> outputs, Queue& queue, ArrowArrayStream& out) {
    out.private_data = new Stream(std::move(outputs), queue);
    out.get_schema = [](ArrowArrayStream* stream, ArrowSchema* schema) {
      return of(stream).guarded([&] { export_schema(*of(stream).layout(), *schema); });
    };
    out.get_next = [](ArrowArrayStream* stream, ArrowArray* array) {
      return of(stream).guarded([&] { of(stream).next(*array); });
    };
    out.get_last_error = [](ArrowArrayStream* stream) { return of(stream).error_.c_str(); };
    out.release = [](ArrowArrayStream* stream) {
      delete &of(stream);
      stream->release = nullptr;
    };
  }

  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() {
    const std::lock_guard lock(outputs_->mutex_);
    queue_.is_released = true;
    queue_.rows.clear();
    outputs_->changed_.notify_all();
  }

 private:
  Stream(std::shared_ptr<RunOutputs> outputs, Queue& queue) : outputs_(std::move(outputs)), queue_(queue) {}
  static Stream& of(ArrowArrayStream* stream) { return *static_cast<Stream*>(stream->private_data); }

  int guarded(const std::function<void()>& action) {
    try {
      if (error_.empty()) action();
    } catch (...) {
      error_ = current_error("").what();
    }
    return error_.empty() ? 0 : EIO;
  }

  Layout layout() {
    std::unique_lock lock(outputs_->mutex_);
    outputs_->wait_until(lock, [this] { return queue_.layout || outputs_->phase_ == Phase::Ended; });
    if (!queue_.layout && outputs_->failure_) throw Error(*outputs_->failure_);
    return queue_.layout ? queue_.layout : make_layout({});
  }

  void next(ArrowArray& out) {
    std::unique_lock lock(outputs_->mutex_);
    outputs_->wait_until(lock, [this] { return !queue_.rows.empty() || outputs_->phase_ == Phase::Ended; });
    if (outputs_->failure_) throw Error(*outputs_->failure_);
    out = {};
    if (queue_.rows.empty()) return;
    const Waiting first = std::move(queue_.rows.front());
    queue_.rows.pop_front();
    outputs_->changed_.notify_all();
    lock.unlock();
    export_batch(first.ticket ? outputs_->spill_->read(*first.ticket) : first.batch, *queue_.layout, out);
  }

  std::shared_ptr<RunOutputs> outputs_;
  Queue& queue_;
  std::string error_;
};

void RunOutputs::add_stream(Trans& trans, const std::string& step, ArrowArrayStream& out) {
  if (!budget_) budget_.emplace(0, trans.variables().get("java.io.tmpdir", "/tmp"));
  Queue& queue = queues_.emplace_back();
  trans.on_layout(step, [this, &queue](const Layout& layout) {
    const std::lock_guard lock(mutex_);
    if (!queue.layout) queue.layout = layout;
    changed_.notify_all();
  });
  trans.on_rows(step, [this, &queue](std::size_t /*copy*/, const Batch& batch) { put(queue, batch); });
  Stream::attach(shared_from_this(), queue, out);
}

void RunOutputs::put(Queue& queue, const Batch& batch) {
  constexpr std::size_t capacity = 4;
  const auto caller_is_stuck = [this] {
    return std::any_of(waits_.begin(), waits_.end(), [](const auto* is_over) { return !(*is_over)(); });
  };
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return queue.rows.size() < capacity || phase_ == Phase::Stopping || caller_is_stuck(); });
  if (queue.is_released) return;
  if (!queue.layout) queue.layout = batch.layout();
  if (queue.rows.size() < capacity) {
    queue.rows.push_back({batch, {}});
  } else {
    if (!spill_) spill_.emplace(*budget_);
    queue.rows.push_back({{}, spill_->write(batch)});
  }
  changed_.notify_all();
}

void RunOutputs::wait_until(std::unique_lock<std::mutex>& lock, const std::function<bool()>& is_ready) {
  if (phase_ == Phase::New) fail(ErrorKind::Invalid, "the run has not been started");
  if (is_ready()) return;
  const auto wait = waits_.insert(waits_.end(), &is_ready);
  changed_.notify_all();
  changed_.wait(lock, is_ready);
  waits_.erase(wait);
}

RunOutputs::Phase RunOutputs::phase() {
  const std::lock_guard lock(mutex_);
  return phase_;
}

void RunOutputs::advance(Phase phase, std::optional<Error> failure) {
  const std::lock_guard lock(mutex_);
  if (phase <= phase_) return;
  phase_ = phase;
  failure_ = std::move(failure);
  changed_.notify_all();
}

void RunOutputs::wait() {
  std::unique_lock lock(mutex_);
  wait_until(lock, [this] { return phase_ == Phase::Ended; });
  if (failure_) throw Error(*failure_);
}

}
