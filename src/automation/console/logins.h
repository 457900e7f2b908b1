#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "automation/console/accounts.h"

/// What the console remembers of logins. It is in memory only, and times are milliseconds since 1970.
namespace samovar::automation::console {

struct Session {
  std::string user;
  /// As it was at the login, so that a new password ends the session.
  std::string password_hash;
  std::string csrf_token;
  std::int64_t expiry = 0;
};

class Sessions {
 public:
  /// Returns the value of the cookie.
  std::string open(const Account& account, std::int64_t now);
  /// Null if there is none or it has expired.
  const Session* find(const std::string& cookie, std::int64_t now) const;
  void close(const std::string& cookie);

 private:
  std::map<std::string, Session> by_digest_;
};

/// Slows down guessing: after a few failures, each further one doubles the wait before the next try.
class Throttle {
 public:
  /// 0 if a try is allowed now.
  std::int64_t seconds_to_wait(const std::string& who, std::int64_t now) const;
  void failed(const std::string& who, std::int64_t now);
  void succeeded(const std::string& who) { failures_.erase(who); }

 private:
  struct Failures {
    int count = 0;
    std::int64_t next_try = 0;
  };
  std::map<std::string, Failures> failures_;
};

}
