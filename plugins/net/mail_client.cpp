#include "mail_client.h"

#include <algorithm>

#include "mail_text.h"
#include "samovar/sdk/strings.h"
#include "wire_text.h"

namespace samovar {

/// The parts of a message. An attachment is open only while it is being sent.
struct MailClient::Content {
  struct Reader {
    Session& session;
    std::function<std::unique_ptr<ByteSource>()> open;
    std::unique_ptr<ByteSource> source{};

    static std::size_t read(char* into, std::size_t /*one*/, std::size_t size, void* self) {
      Reader& reader = *static_cast<Reader*>(self);
      return reader.session.supply([&]() -> std::size_t {
        if (reader.open) reader.source = std::exchange(reader.open, {})();
        const std::size_t filled = reader.source ? reader.source->fill({into, size}) : 0;
        if (filled == 0) reader.source.reset();
        return filled;
      });
    }
  };

  Content(const MailMessage& message, Session& session) : mime(curl_mime_init(session.handle()), curl_mime_free) {
    std::vector<std::string> lines;
    for (const std::string_view line : split(message.body, '\n')) {
      lines.emplace_back(line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0)));
    }
    const std::string text = join(lines, "\r\n");
    curl_mimepart* part = add_part("quoted-printable", {});
    require(curl_mime_data(part, text.data(), text.size()));
    require(curl_mime_type(part, message.is_html ? "text/html; charset=UTF-8" : "text/plain; charset=UTF-8"));
    for (const MailAttachment& attachment : message.attachments) {
      part = add_part("base64", attachment_headers(attachment));
      require(curl_mime_filename(part, attachment.name.c_str()));  // only to choose the content type
      readers.push_back({session, attachment.open});
      require(curl_mime_data_cb(part, -1, Reader::read, nullptr, nullptr, &readers.back()));
    }
  }

  curl_mimepart* add_part(const char* encoding, const std::vector<std::string>& headers) const {
    curl_mimepart* part = curl_mime_addpart(mime.get());
    require(curl_mime_encoder(part, encoding));
    require(curl_mime_headers(part, curl_lines(headers), 1));
    return part;
  }

  static void require(CURLcode code) {
    if (code != CURLE_OK) fail(ErrorKind::Failure, "cannot compose the message: {}", curl_easy_strerror(code));
  }

  std::list<Reader> readers;
  std::unique_ptr<curl_mime, void (*)(curl_mime*)> mime;
};

void MailClient::send(const MailServer& server, const MailMessage& message) {
  std::vector<std::string> recipients;
  for (const std::string* list : {&message.to, &message.cc, &message.bcc}) {
    for (const Mailbox& mailbox : read_mailboxes(*list, "recipient")) recipients.push_back('<' + mailbox.address + '>');
  }
  if (recipients.empty()) fail(ErrorKind::Data, "the message has no recipient");
  std::vector<std::string> headers = message_headers(message);
  const auto& attachments = message.attachments;
  if (!attachments.empty() &&
      std::none_of(attachments.begin(), attachments.end(), [](const auto& one) { return one.content_id.empty(); })) {
    headers.emplace_back("Content-Type: multipart/related");
  }

  const bool is_tls = server.security == MailServer::Security::Tls;
  const int usual_port = is_tls ? 465 : 25;
  const std::string origin =
      origin_of(is_tls ? "smtps" : "smtp", server.host, server.port > 0 ? server.port : usual_port);
  session_.prepare(origin,
                   {.user = server.user,
                    .password = server.password,
                    .connect_limit = std::min<std::chrono::milliseconds>(server.patience, usual_connect_limit),
                    .silence_limit = server.patience},
                   "send mail through " + origin);
  content_ = std::make_shared<Content>(message, session_);
  if (server.security == MailServer::Security::StartTls) session_.set(CURLOPT_USE_SSL, long{CURLUSESSL_ALL});
  session_.set(CURLOPT_MAIL_FROM, '<' + sender_of(message).address + '>');
  session_.set_lines(CURLOPT_MAIL_RCPT, recipients);
  session_.set_lines(CURLOPT_HTTPHEADER, headers);
  session_.set(CURLOPT_MIMEPOST, content_->mime.get());
  session_.finish();
}

namespace {

class CurlMailer final : public Mailer {
 public:
  void send(const MailServer& server, const MailMessage& message, Context* context) override {
    MailClient(context).send(server, message);
  }
};

}

SAMOVAR_SERVICE("mailer", CurlMailer);

}
