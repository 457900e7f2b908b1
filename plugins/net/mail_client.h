#pragma once

#include "samovar/sdk/mail.h"
#include "session.h"

namespace samovar {

/// Sends one message after another over connections that it keeps.
class MailClient {
 public:
  /// `context` may be null.
  explicit MailClient(Context* context) : session_("smtp,smtps", context) {}
  /// As Mailer::send.
  void send(const MailServer& server, const MailMessage& message);

 private:
  struct Content;

  std::shared_ptr<Content> content_;  ///< Outlives the transfer that refers to it.
  Session session_;
};

}
