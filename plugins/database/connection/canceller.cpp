#include "connection/canceller.h"

namespace samovar::database {

Canceller::Canceller(Context& context, Session& session)
    : session_(session), token_(context.on_stop([this] { break_off(); })) {}

void Canceller::count(int calls) {
  const std::lock_guard lock(mutex_);
  calls_ += calls;
  if (calls_ == 0) idle_.notify_all();
}

void Canceller::break_off() {
  constexpr std::chrono::milliseconds moment{400};
  // A request that arrives between two statements is lost, so it is repeated.
  constexpr int requests = 5;
  std::unique_lock lock(mutex_);
  for (int sent = 0; !idle_.wait_for(lock, moment, [this] { return calls_ == 0; }); ++sent) {
    if (sent == requests) return session_.sever();
    session_.cancel();
  }
}

}
