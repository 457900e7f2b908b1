#include "mail_settings.h"

#include <unordered_set>

#include "samovar/sdk/archives.h"
#include "samovar/sdk/calendar.h"
#include "samovar/sdk/date_mask.h"
#include "samovar/sdk/file_selection.h"
#include "session.h"

namespace samovar {
namespace {

class MemorySink final : public ByteSink {
 public:
  explicit MemorySink(std::string& bytes) : bytes_(bytes) {}
  void write(std::string_view bytes) override {
    if (bytes_.size() + bytes.size() > most_in_memory) {
      fail(ErrorKind::Io, "the zipped attachments have more than {} MiB", most_in_memory >> 20);
    }
    bytes_.append(bytes);
  }
  void finish() override {}

 private:
  std::string& bytes_;
};

MailAttachment attachment_of(const std::string& path, Context& context) {
  return {std::string(short_name(path)), [path, &context] { return context.files().read(path); }};
}

std::string zipped(const std::vector<FileInfo>& files, const std::string& zip_name, Context& context) {
  constexpr int usual_level = 6;
  std::string bytes;
  const auto zip =
      context.files().services().get<Archives>().write_zip(std::make_unique<MemorySink>(bytes), zip_name, usual_level);
  std::unordered_set<std::string_view> names;
  for (const FileInfo& file : files) {
    const std::string_view name = short_name(file.path);
    if (!names.insert(name).second) fail(ErrorKind::Io, "two files for {} have the name {}", zip_name, quote(name));
    zip->add({.name = std::string(name), .modified = file.modified});
    copy_bytes(*context.files().read(file.path), *zip, &context);
  }
  zip->finish();
  return bytes;
}

}

void EmbeddedImage::declare(Options& options) {
  options.add("image_name", file, "The image's file.");
  options.add("content_id", content_id, "The name that the HTML gives after cid:.");
}

void MailSettings::declare(Options& options, std::string_view giver) {
  const auto add = [&](std::string_view path, VarText& member, std::string_view what) {
    options.add(path, member, fmt::format("{} {}.", giver, what));
  };
  add("server", host, "the mail server's host");
  add("port", port, "its port, if not 25, or 465 with SSL");
  options.add("use_auth", logs_in, "Whether to log in.");
  add("auth_user", user, "the user");
  add("auth_password", password, "the password");
  options.add("use_secure_auth", is_secure, "Whether the connection is encrypted.");
  options.add("secureconnectiontype", security, "TLS to require STARTTLS, or SSL to encrypt from the start.");
  add("replyto", from, "the sender's address");
  add("replytoname", from_name, "the sender's name");
  add("destination", to, "the recipients, apart by blanks, commas or semicolons");
  add("destinationCc", cc, "those who get a copy");
  add("destinationBCc", bcc, "those who get a blind copy");
  add("replyToAddresses", reply_to, "the addresses for replies");
  add("subject", subject, "the subject");
  add("comment", comment, "the text");
  add("contact_person", contact_person, "a person to contact");
  add("contact_phone", contact_phone, "that person's telephone number");
  options.add("include_date", adds_date, "Whether the time follows the text.");
  options.add("only_comment", has_only_comment, "Whether nothing else does.");
  options.add("use_HTML", is_html, "Whether the text is HTML.");
  options.add("use_Priority", has_priority, "Whether the next three options apply.");
  options.add("priority", priority, "The priority: low, normal or high.");
  options.add("importance", importance, "The Importance header.");
  options.add("sensitivity", sensitivity, "The Sensitivity header.");
  options.add("zip_files", zips, "Whether the attached files go into one zip archive.");
  options.add("zip_name", zip_name, "That archive's name.");
  options.list("embeddedimages/embeddedimage", images, "Images for the HTML.");
}

std::vector<const VarText*> MailSettings::read_options() const {
  std::vector<const VarText*> all{&host,     &port,    &from,    &from_name,      &to,           &cc, &bcc,
                                  &reply_to, &subject, &comment, &contact_person, &contact_phone};
  if (logs_in) all.insert(all.end(), {&user, &password});
  return all;
}

MailServer MailSettings::server(const Reader& read, const Context& context) const {
  MailServer server{.host = read(host), .port = port_of(read(port), 0)};
  if (is_secure) server.security = security == "TLS" ? MailServer::Security::StartTls : MailServer::Security::Tls;
  if (logs_in) {
    server.user = read(user);
    server.password = password_of({read(password)}, context);
  }
  return server;
}

MailMessage MailSettings::message(const Reader& read) const {
  MailMessage message{.from = read(from),
                      .from_name = read(from_name),
                      .to = read(to),
                      .cc = read(cc),
                      .bcc = read(bcc),
                      .reply_to = read(reply_to),
                      .subject = read(subject),
                      .body = read(comment),
                      .is_html = is_html};
  if (!message.body.empty()) message.body += "\n\n";
  if (has_priority) {
    const char* above_low = priority == "normal" ? "2" : "1";
    message.headers = {
        {"X-Priority", priority == "low" ? "3" : above_low}, {"Importance", importance}, {"Sensitivity", sensitivity}};
  }
  return message;
}

std::string MailSettings::date_text(const Context& context) const {
  if (!adds_date) return {};
  return "Message date: " + DateMask("yyyy/MM/dd HH:mm:ss.SSS", context.conventions()).format(current_millis()) +
         "\n\n";
}

std::string MailSettings::contact_text(const Reader& read) const {
  const std::string person = read(contact_person);
  const std::string phone = read(contact_phone);
  if (has_only_comment || (person.empty() && phone.empty())) return {};
  return fmt::format("Contact information :\n---------------------\nPerson to contact : {}\nTelephone number : {}\n\n",
                     person, phone);
}

void MailSettings::add_text(MailMessage& message, const std::string& text) {
  for (const char byte : text) {
    switch (message.is_html ? byte : ' ') {
      case '<': message.body += "&lt;"; break;
      case '&': message.body += "&amp;"; break;
      case '\n': message.body += "<br>"; break;
      default: message.body += byte;
    }
  }
}

void MailSettings::attach_images(MailMessage& message, bool only_shown, Context& context) const {
  for (const EmbeddedImage& image : images) {
    const std::string id = context.expand(image.content_id);
    if (only_shown && message.body.find("cid:" + id) == std::string::npos) continue;
    const FileInfo file = context.files().info(path_of(image.file, context));
    if (file.kind == FileInfo::Kind::File) {
      message.attachments.emplace_back(attachment_of(file.path, context)).content_id = id;
    } else {
      context.log().print(LogLevel::Error, "The image {} is missing, and is left out", file.path);
    }
  }
}

void attach_files(MailMessage& message, const std::vector<FileInfo>& files, const std::string& zip_name,
                  Context& context) {
  if (zip_name.empty()) {
    for (const FileInfo& file : files) message.attachments.push_back(attachment_of(file.path, context));
  } else if (!files.empty()) {
    const auto bytes = std::make_shared<std::string>(zipped(files, zip_name, context));
    message.attachments.push_back(
        {std::string(short_name(zip_name)), [bytes] { return memory_source(std::move(*bytes)); }});
  }
}

}
