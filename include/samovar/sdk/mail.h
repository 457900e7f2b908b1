#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "samovar/sdk/files.h"
#include "samovar/sdk/services.h"

namespace SAMOVAR_API samovar {

struct MailServer {
  /// StartTls fails if the server does not offer it. Certificates are verified.
  enum class Security { None, StartTls, Tls };

  std::string host{};
  int port = 0;  ///< 0 means 25, or 465 with Tls.
  Security security = Security::None;
  std::string user{};  ///< Empty for no login.
  std::string password{};
  /// How long to wait for the connection, and then for any progress.
  std::chrono::milliseconds patience = std::chrono::minutes(5);
};

struct MailAttachment {
  std::string name{};
  std::function<std::unique_ptr<ByteSource>()> open{};
  std::string content_id{};  ///< Set for an image that the HTML shows.
};

/// All text is UTF-8, and none of it can add a header or a recipient. Lists hold addresses such as "a@example.com" or
/// "Name <a@example.com>", apart by commas, semicolons or blanks.
struct MailMessage {
  std::string from{};
  std::string from_name{};
  std::string to{};
  std::string cc{};
  std::string bcc{};
  std::string reply_to{};
  std::string subject{};
  std::string body{};
  bool is_html = false;
  std::vector<std::pair<std::string, std::string>> headers{};
  std::vector<MailAttachment> attachments{};
};

class Mailer : public Service {
 public:
  static constexpr std::string_view id = "mailer";

  /// Sends to all recipients or to none. Throws a Data error for a bad address, and an Io error if the server refuses.
  /// A stop of `context`, which may be null, ends a wait with Interrupted.
  virtual void send(const MailServer& server, const MailMessage& message, Context* context) = 0;
};

}
