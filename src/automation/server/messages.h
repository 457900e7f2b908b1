#pragma once

#include <set>
#include <string>

#include "automation/repository.h"
#include "automation/server/inbox.h"
#include "automation/server/mover.h"
#include "samovar/sdk/services.h"

namespace samovar::automation {

/// Sends this server's queued messages that are due. One that fails is tried again each minute, five times in all, and
/// then becomes an event. A crash can repeat a message but not lose it.
void send_messages(Repository& repository, Services& services);

/// Turns the .msg files that scripts leave in the message folder into notifications.
class MessageFolder {
 public:
  MessageFolder(Repository& repository, Mover& mover);

  int descriptor() const { return inbox_.descriptor(); }
  std::int64_t deadline() const { return next_check_; }
  void work();

 private:
  void take(const std::string& name);

  Repository& repository_;
  Mover& mover_;
  Inbox inbox_;
  std::set<std::string> unfinished_;
  std::int64_t next_check_ = 0;
};

}
