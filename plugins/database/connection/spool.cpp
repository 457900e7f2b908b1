#include "connection/spool.h"

#include <condition_variable>
#include <deque>
#include <thread>
#include <utility>

#include "samovar/sdk/spill.h"

namespace samovar::database {
namespace {

class SpoolingCursor : public Cursor {
 public:
  SpoolingCursor(std::unique_ptr<Cursor> source, MemoryBudget& budget, std::chrono::milliseconds patience,
                 std::function<void()> cancel)
      : layout_(source->layout()),
        source_(std::move(source)),
        budget_(budget),
        patience_(patience),
        cancel_(std::move(cancel)) {
    while (patience.count() == 0 && source_) keep(fetch());
  }

  ~SpoolingCursor() override {
    if (!watcher_.joinable()) return;
    std::unique_lock lock(mutex_);
    closing_ = true;
    changed_.notify_all();
    while (!changed_.wait_for(lock, patience_, [this] { return !fetching_; })) cancel_();
    lock.unlock();
    watcher_.join();
  }

  const Layout& layout() const override { return layout_; }

  std::optional<Batch> next() override {
    std::unique_lock lock(mutex_);
    ++requests_;
    changed_.wait(lock, [this] { return !fetching_ || first_ || !tickets_.empty(); });
    if (first_) return std::exchange(first_, {});
    if (!tickets_.empty()) {
      Batch batch = file_->read(tickets_.front());
      tickets_.pop_front();
      return batch;
    }
    if (failure_) std::rethrow_exception(failure_);
    std::optional<Batch> batch = fetch();
    // Small results end with their first batch, and need no thread.
    if (requests_ == 1) first_ = fetch();
    if (source_ && !watcher_.joinable()) watcher_ = std::thread([this] { watch(); });
    ++requests_;
    return batch;
  }

 private:
  std::optional<Batch> fetch() {
    std::optional<Batch> batch = source_ ? source_->next() : std::nullopt;
    if (!batch) source_.reset();
    return batch;
  }

  void keep(std::optional<Batch> batch) {
    if (!batch) return;
    if (!first_ && tickets_.empty()) {
      first_ = std::move(batch);
      return;
    }
    if (!file_) file_.emplace(budget_);
    tickets_.push_back(file_->write(*batch));
  }

  void watch() {
    std::unique_lock lock(mutex_);
    for (std::size_t seen = 0; seen != requests_ && !closing_;) {
      seen = requests_;
      changed_.wait_for(lock, patience_, [this] { return closing_; });
    }
    try {
      for (fetching_ = true; source_ && !closing_; changed_.notify_all()) {
        lock.unlock();
        std::optional<Batch> batch = fetch();
        lock.lock();
        keep(std::move(batch));
      }
    } catch (...) {
      if (!lock.owns_lock()) lock.lock();
      failure_ = std::current_exception();
    }
    fetching_ = false;
    changed_.notify_all();
  }

  Layout layout_;
  std::unique_ptr<Cursor> source_;  ///< Null at its end. It is the watcher's while `fetching_`.
  MemoryBudget& budget_;
  std::chrono::milliseconds patience_;
  std::function<void()> cancel_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t requests_ = 0;
  bool fetching_ = false;
  bool closing_ = false;
  std::optional<Batch> first_;  ///< The oldest batch read ahead; the others are in the file.
  std::optional<SpillFile> file_;
  std::deque<SpillFile::Ticket> tickets_;
  std::exception_ptr failure_;
  std::thread watcher_;
};

}

std::unique_ptr<Cursor> spooling(std::unique_ptr<Cursor> source, MemoryBudget& budget,
                                 std::chrono::milliseconds patience, std::function<void()> cancel) {
  return std::make_unique<SpoolingCursor>(std::move(source), budget, patience, std::move(cancel));
}

}
