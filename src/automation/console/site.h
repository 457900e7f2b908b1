#pragma once

#include <mutex>

#include "automation/console/exchange.h"
#include "automation/console/logins.h"

namespace samovar::automation::console {

/// Answers requests: the page's files to anyone, and the API according to who asks. Any thread may call it.
class Site {
 public:
  explicit Site(Settings settings) : settings_(std::move(settings)) {}

  Reply answer(const Call& call);

 private:
  Reply log_in(const Call& call);
  Reply answer_api(const Call& call);
  Reply describe(const Account& account, const std::string& csrf_token);
  /// Connects at first use, and again after a failure. Needs `mutex_`.
  Operations& operations();

  const Settings settings_;

  /// One password is checked at a time, which bounds both the memory that it takes and the rate of guesses.
  std::mutex login_mutex_;
  Throttle throttle_;

  /// Taken second.
  std::mutex mutex_;
  Sessions sessions_;
  std::optional<Operations> operations_;
};

}
