#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "automation/settings.h"
#include "samovar/sdk/services.h"

namespace samovar::automation {

/// Does the slow work, messages and housekeeping, on a thread and a connection of its own, so that no job waits for it.
class Chores {
 public:
  /// `complain` is called on that thread.
  Chores(const Settings& settings, Services& services, std::function<void(const std::string&)> complain);
  /// Finishes what has been asked for.
  ~Chores();

  void send_messages();
  void keep_house(bool is_primary);

 private:
  void run();

  const Settings& settings_;
  Services& services_;
  std::function<void(const std::string&)> complain_;
  std::mutex mutex_;
  std::condition_variable wake_;
  bool has_messages_ = false;
  /// Set when housekeeping is asked for: whether as the primary.
  std::optional<bool> housekeeping_;
  bool is_stopping_ = false;
  std::thread thread_;
};

}
