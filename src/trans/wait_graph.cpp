#include "trans/wait_graph.h"

#include <utility>

#include "samovar/error.h"
#include "samovar/sdk/context.h"
#include "samovar/sdk/strings.h"

namespace samovar {

using Clock = std::chrono::steady_clock;

void Waiter::sleep_unless(const std::function<bool()>& is_ready, const Reason& reason) {
  std::unique_lock lock(graph_.mutex);
  // Announced before the last look, so that a change after that look is sure to call for a wake-up.
  asleep_ = true;
  if (interrupted_ || is_ready()) {
    asleep_ = false;
  } else {
    reason_ = &reason;
    asleep_since_ = Clock::now();
    const auto is_awake = [this] { return !asleep_; };
    if (reason.until) {
      wakeup_.wait_until(lock, *reason.until, is_awake);
      end_sleep();
    } else {
      if (const std::vector<Waiter*> knot = find_knot(); !knot.empty()) untie(knot);
      wakeup_.wait(lock, is_awake);
    }
  }
  if (interrupted_) throw Interrupted{};
}

Waiter::Account Waiter::account() const {
  const std::lock_guard lock(graph_.mutex);
  Account account = slept_;
  if (!asleep_) return account;
  (reason_->may_overflow != nullptr ? account.blocked : account.starved) += Clock::now() - asleep_since_;
  for (const Waiter* awaited : reason_->awaited) account.awaited.push_back(awaited->name_);
  return account;
}

void Waiter::end_sleep() {
  if (asleep_.exchange(false))
    (reason_->may_overflow != nullptr ? slept_.blocked : slept_.starved) += Clock::now() - asleep_since_;
}

void Waiter::wake() {
  if (!asleep_) return;
  {
    const std::lock_guard lock(graph_.mutex);
    end_sleep();
  }
  wakeup_.notify_one();
}

void Waiter::interrupt() {
  interrupted_ = true;
  wake();
}

std::vector<Waiter*> Waiter::find_knot() {
  last_search_ = ++graph_.searches;
  std::vector<Waiter*> reached{this};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (Waiter* awaited : reached[next]->reason_->awaited) {
      if (!awaited->asleep_ || awaited->reason_->until) return {};
      if (std::exchange(awaited->last_search_, last_search_) != last_search_) reached.push_back(awaited);
    }
  }
  return reached;
}

void Waiter::untie(const std::vector<Waiter*>& knot) {
  // A chain of full row sets ends at a step that wants other rows first. Its hop is the one to spill.
  for (Waiter* sender : knot) {
    const Reason& reason = *sender->reason_;
    if (reason.may_overflow == nullptr || reason.awaited.front()->reason_->may_overflow != nullptr) continue;
    *reason.may_overflow = true;
    sender->end_sleep();
    sender->wakeup_.notify_one();
    return;
  }
  asleep_ = false;
  std::vector<std::string> names;
  names.reserve(knot.size());
  for (const Waiter* waiter : knot) names.push_back(waiter->name_);
  fail(ErrorKind::Failure, "these steps wait for each other and can never finish: {}", join(names, ", "));
}

}
