#include "automation/server/chores.h"

#include "automation/server/housekeeping.h"
#include "automation/server/messages.h"

namespace samovar::automation {

Chores::Chores(const Settings& settings, Services& services, std::function<void(const std::string&)> complain)
    : settings_(settings), services_(services), complain_(std::move(complain)), thread_([this] { run(); }) {}

Chores::~Chores() {
  {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
  }
  wake_.notify_one();
  thread_.join();
}

void Chores::send_messages() {
  const std::lock_guard lock(mutex_);
  has_messages_ = true;
  wake_.notify_one();
}

void Chores::keep_house(bool is_primary) {
  const std::lock_guard lock(mutex_);
  housekeeping_ = is_primary;
  wake_.notify_one();
}

void Chores::run() {
  while (true) {
    std::unique_lock lock(mutex_);
    wake_.wait(lock, [&] { return has_messages_ || housekeeping_ || is_stopping_; });
    const bool sends = std::exchange(has_messages_, false);
    const std::optional<bool> as_primary = std::exchange(housekeeping_, {});
    lock.unlock();
    if (!sends && !as_primary) return;
    try {
      Repository repository(settings_);
      if (sends) automation::send_messages(repository, services_);
      if (as_primary) automation::keep_house(repository, *as_primary);
    } catch (const std::exception& error) {
      complain_(error.what());
    }
  }
}

}
