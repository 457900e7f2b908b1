#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>

#include "connection/session.h"

namespace samovar::database {

/// Breaks off a session's call when the run stops. A call gets a moment to end by itself first, since a cancelled one
/// may take its transaction with it, and not every stop is a failure.
class Canceller {
 public:
  Canceller(Context& context, Session& session);

  /// Marks a call for as long as it lives. They may nest.
  class Busy {
   public:
    explicit Busy(Canceller& canceller) : canceller_(canceller) { canceller_.count(1); }
    Busy(const Busy&) = delete;
    Busy& operator=(const Busy&) = delete;
    ~Busy() { canceller_.count(-1); }

   private:
    Canceller& canceller_;
  };

 private:
  void count(int calls);
  void break_off();

  Session& session_;
  std::mutex mutex_;
  std::condition_variable idle_;
  int calls_ = 0;
  std::shared_ptr<void> token_;
};

}
