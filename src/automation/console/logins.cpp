#include "automation/console/logins.h"

#include "automation/console/secrets.h"

namespace samovar::automation::console {
namespace {

constexpr std::int64_t session_life = 12 * millis_per_hour;
constexpr int failures_before_a_wait = 5;
constexpr int most_doublings = 7;
constexpr std::int64_t first_wait = 2 * millis_per_second;
constexpr std::int64_t memory_of_failures = 30 * millis_per_minute;

}

std::string Sessions::open(const Account& account, std::int64_t now) {
  std::erase_if(by_digest_, [&](const auto& entry) { return entry.second.expiry <= now; });
  std::string cookie = random_secret();
  by_digest_[digest(cookie)] = {account.name, account.password_hash, random_secret(), now + session_life};
  return cookie;
}

const Session* Sessions::find(const std::string& cookie, std::int64_t now) const {
  const auto found = by_digest_.find(digest(cookie));
  return found != by_digest_.end() && found->second.expiry > now ? &found->second : nullptr;
}

void Sessions::close(const std::string& cookie) { by_digest_.erase(digest(cookie)); }

std::int64_t Throttle::seconds_to_wait(const std::string& who, std::int64_t now) const {
  const auto found = failures_.find(who);
  if (found == failures_.end() || found->second.next_try <= now) return 0;
  return (found->second.next_try - now - 1) / millis_per_second + 1;
}

void Throttle::failed(const std::string& who, std::int64_t now) {
  std::erase_if(failures_, [&](const auto& entry) { return entry.second.next_try + memory_of_failures < now; });
  Failures& failures = failures_[who];
  const int doublings = ++failures.count - failures_before_a_wait;
  failures.next_try = now + (doublings < 0 ? 0 : first_wait << std::min(doublings, most_doublings));
}

}
