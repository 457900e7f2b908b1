#include "samovar/feed.h"

#include <condition_variable>
#include <deque>
#include <mutex>

#include "samovar/sdk/context.h"
#include "samovar/sdk/layouts.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

struct SourceSlot {
  std::mutex mutex;
  std::unique_ptr<RowSource> source;
};

std::shared_ptr<SourceSlot> slot_of(Execution& run, const std::string& step) {
  return run.shared<SourceSlot>("Injector source " + step);
}

}

void set_row_source(Trans& trans, const std::string& step, std::unique_ptr<RowSource> source) {
  const auto index = trans.meta().find_step(step);
  const StepMeta* meta = index ? &trans.meta().steps()[*index] : nullptr;
  if (meta == nullptr || !meta->runs || !equals_ignoring_case(meta->type, "Injector")) {
    fail(ErrorKind::Invalid, "the transformation runs no Injector step named {}", quote(step));
  }
  if (!trans.status().empty())
    fail(ErrorKind::Invalid, "the step {} needs its source before the run is prepared", quote(step));
  const std::shared_ptr<SourceSlot> slot = slot_of(trans, meta->name);
  if (slot->source) fail(ErrorKind::Invalid, "the step {} has a source already", quote(step));
  slot->source = std::move(source);
}

std::unique_ptr<RowSource> take_row_source(Execution& run, const std::string& step) {
  const std::shared_ptr<SourceSlot> slot = slot_of(run, step);
  const std::lock_guard lock(slot->mutex);
  return std::move(slot->source);
}

struct Feed::Queue {
  static constexpr std::size_t capacity = 8;
  enum class Host { Pushing, Finished, Gone };

  template <class Change>
  void change(const Change& action) {
    {
      const std::lock_guard lock(mutex);
      action();
    }
    changed.notify_all();
  }

  /// With the lock held, and room for a batch; empty if the time ran out.
  std::optional<std::unique_lock<std::mutex>> wait_for_room(Patience time) {
    std::unique_lock lock(mutex);
    const auto is_ready = [this] { return batches.size() < capacity || step_has_ended; };
    if (!time) changed.wait(lock, is_ready);
    if (time && !changed.wait_for(lock, *time, is_ready)) return std::nullopt;
    if (step_has_ended) fail(ErrorKind::Stopped, "the run takes no more rows");
    if (host != Host::Pushing) fail(ErrorKind::Invalid, "rows were pushed after the feed had been finished");
    return lock;
  }

  std::mutex mutex;
  std::condition_variable changed;
  std::deque<Batch> batches;
  Layout layout;
  Host host = Host::Pushing;
  bool step_has_ended = false;
};

class Feed::Source final : public RowSource {
 public:
  Source(std::shared_ptr<Queue> queue, RowMeta fields) : queue_(std::move(queue)), fields_(std::move(fields)) {}
  ~Source() override {
    queue_->change([this] { queue_->step_has_ended = true; });
  }

  RowMeta open(const RowMeta& listed) override {
    queue_->layout = make_layout(fields_.empty() ? listed : fields_);
    return *queue_->layout;
  }

  std::optional<Batch> next(Context& context) override {
    Queue& queue = *queue_;
    if (!wake_on_stop_) wake_on_stop_ = context.on_stop([&queue] { queue.change([] {}); });
    std::unique_lock lock(queue.mutex);
    queue.changed.wait(lock, [&] {
      context.check_stop();
      return !queue.batches.empty() || queue.host != Queue::Host::Pushing;
    });
    if (queue.host == Queue::Host::Gone) fail(ErrorKind::Failure, "the host dropped its Feed without finishing it");
    if (queue.batches.empty()) return std::nullopt;
    Batch batch = std::move(queue.batches.front());
    queue.batches.pop_front();
    // Waking the host only when there is room for several batches spares most switches between the two threads.
    if (queue.batches.size() == Queue::capacity / 2) queue.changed.notify_all();
    return batch;
  }

 private:
  std::shared_ptr<Queue> queue_;
  RowMeta fields_;
  std::shared_ptr<void> wake_on_stop_;
};

Feed::Feed(Trans& trans, const std::string& step, RowMeta fields)
    : queue_(std::make_shared<Queue>()), batch_rows_(trans.engine().options().batch_rows) {
  set_row_source(trans, step, std::make_unique<Source>(queue_, std::move(fields)));
}

Feed::~Feed() {
  queue_->change([this] {
    if (queue_->host == Queue::Host::Pushing) queue_->host = Queue::Host::Gone;
  });
}

const Layout& Feed::layout() const {
  if (!queue_->layout) fail(ErrorKind::Invalid, "a Feed can be used only once its run has started");
  return queue_->layout;
}

bool Feed::send_collected(Patience time) {
  if (!collected_ || collected_->rows() == 0) return true;
  auto lock = queue_->wait_for_room(time);
  if (!lock) return false;
  queue_->batches.push_back(collected_->finish());
  lock.reset();
  queue_->changed.notify_all();
  return true;
}

bool Feed::send(const Batch& batch, Patience time) {
  if (batch.empty()) return true;
  if (!have_same_types(batch.fields(), *layout())) {
    fail(ErrorKind::Data, "the batch has the fields ({}), but the step takes ({})", batch.fields().describe(),
         layout()->describe());
  }
  auto lock = send_collected(time) ? queue_->wait_for_room(time) : std::nullopt;
  if (!lock) return false;
  queue_->batches.push_back(batch);
  lock.reset();
  queue_->changed.notify_all();
  return true;
}

bool Feed::send(const Row& row, Patience time) {
  if (!collected_) {
    if (queue_->host != Queue::Host::Pushing)
      fail(ErrorKind::Invalid, "rows were pushed after the feed had been finished");
    collected_.emplace(layout());
  }
  if (collected_->rows() >= batch_rows_ && !send_collected(time)) return false;
  collected_->append(row);
  return true;
}

void Feed::push(const Batch& batch) { send(batch, std::nullopt); }
void Feed::push(const Row& row) { send(row, std::nullopt); }
bool Feed::try_push(const Batch& batch, std::chrono::nanoseconds time) { return send(batch, time); }
bool Feed::try_push(const Row& row, std::chrono::nanoseconds time) { return send(row, time); }
void Feed::flush() { send_collected(std::nullopt); }

void Feed::finish() {
  flush();
  collected_.reset();
  queue_->change([this] { queue_->host = Queue::Host::Finished; });
}

}
