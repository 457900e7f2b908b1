#pragma once

#include "samovar/sdk/mail.h"

/// Addresses and headers of a message.
namespace samovar {

struct Mailbox {
  std::string name;
  std::string address;
};

/// Reads a list as MailMessage describes it. Throws a Data error, which names `role`, for a bad address.
std::vector<Mailbox> read_mailboxes(const std::string& list, std::string_view role);
/// The message's one sender.
Mailbox sender_of(const MailMessage& message);

/// In ASCII. No header names a blind copy.
std::vector<std::string> message_headers(const MailMessage& message);
std::vector<std::string> attachment_headers(const MailAttachment& attachment);

}
