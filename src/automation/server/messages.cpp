#include "automation/server/messages.h"

#include <yaml-cpp/emitter.h>

#include <filesystem>
#include <fstream>

#include "samovar/sdk/encoding.h"
#include "samovar/sdk/http.h"
#include "samovar/sdk/mail.h"
#include "samovar/sdk/strings.h"

namespace samovar::automation {
namespace {

constexpr std::int64_t most_attempts = 5;
constexpr std::int64_t largest_attachment = 1 << 20;
constexpr std::size_t largest_message_file = 1 << 20;
constexpr auto patience = std::chrono::seconds(20);

struct Message {
  std::string job, date, timing, recipient, subject, content, attachment;
};

/// A failure is explained at the end of a log.
std::string end_of(const std::string& path) {
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  file.seekg(std::max<std::int64_t>(0, static_cast<std::int64_t>(file.tellg()) - largest_attachment));
  return {std::istreambuf_iterator<char>(file), {}};
}

void send_mail(const Settings& settings, Services& services, const Message& message) {
  if (settings.smtp_server.empty()) fail(ErrorKind::Invalid, "AUTO_SMTP_SERVER is not set");
  const std::vector<std::string_view> address = split(settings.smtp_server, ':');
  MailServer server{.host = std::string(address[0]),
                    .port = address.size() > 1 ? static_cast<int>(to_number(address[1])) : 0,
                    .user = settings.smtp_user,
                    .password = settings.smtp_password,
                    .patience = patience};
  // A password never travels in the clear.
  if (!server.user.empty()) server.security = MailServer::Security::StartTls;
  if (server.port == 465) server.security = MailServer::Security::Tls;
  MailMessage mail{
      .from = settings.sender, .to = message.recipient, .subject = message.subject, .body = message.content};
  if (!message.attachment.empty()) {
    mail.attachments.push_back(
        {std::string(short_name(message.attachment)), [&] { return memory_source(end_of(message.attachment)); }});
  }
  services.get<Mailer>().send(server, mail, nullptr);
}

void call_webhook(const Settings& settings, Services& services, const Message& message) {
  if (settings.webhook_url.empty()) fail(ErrorKind::Invalid, "AUTO_WEBHOOK_URL is not set");
  YAML::Emitter json;
  json.SetOutputCharset(YAML::EscapeAsJson);
  json.SetStringFormat(YAML::DoubleQuoted);
  json << YAML::Flow << YAML::BeginMap << "job" << message.job << "txdate" << message.date << "timing" << message.timing
       << "mobile" << message.recipient << "subject" << message.subject << "text" << message.content << YAML::EndMap;
  services.get<Http>().post({.url = settings.webhook_url, .patience = patience}, "application/json", json.c_str(),
                            nullptr);
}

/// The values of a .msg file by their keys. CONTENT takes the rest of the file.
std::map<std::string, std::string> read_fields(std::string_view text) {
  std::map<std::string, std::string> fields;
  for (const std::string_view line : split(text, '\n')) {
    const std::size_t colon = line.find(':');
    if (colon == std::string_view::npos) continue;
    const std::string key(strip(line.substr(0, colon)));
    const bool is_last = key == "CONTENT";
    fields[key] = strip((is_last ? text.substr(line.data() - text.data()) : line).substr(colon + 1));
    if (is_last) break;
  }
  return fields;
}

}

void send_messages(Repository& repository, Services& services) {
  const Settings& settings = repository.settings();
  Database& database = repository.database();
  const auto rows = database.select<10>(
      "SELECT MessageID, Attempt, Channel, ETL_System || '.' || ETL_Job, TXDate, Timing, Recipient, Subject, Content,"
      " Attachment FROM ETL_Message WHERE ETL_Server = ? AND NotBefore <= ? ORDER BY MessageID",
      {settings.server, settings.clock()});
  // A gateway that is down costs one wait for each recipient, not for each message.
  std::map<std::string, std::string> outages;
  for (const auto& [id, attempts, channel, job, date, timing, recipient, subject, content, attachment] : rows) {
    try {
      if (outages.contains(channel + recipient)) fail(ErrorKind::Io, "{}", outages[channel + recipient]);
      (channel == "mail" ? send_mail : call_webhook)(settings, services,
                                                     {job, date, timing, recipient, subject, content, attachment});
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::Io) outages[channel + recipient] = error.what();
      if (error.kind() == ErrorKind::Io && to_number(attempts) + 1 < most_attempts) {
        database.execute("UPDATE ETL_Message SET Attempt = Attempt + 1, NotBefore = ? WHERE MessageID = ?",
                         {settings.clock() + millis_per_minute / 2, id});
        continue;
      }
      repository.event(
          Severity::Medium, nullptr,
          fmt::format("The {} {} to {} is not sent: {}", channel, quote(subject), quote(recipient), error.what()));
    }
    database.execute("DELETE FROM ETL_Message WHERE MessageID = ?", {id});
  }
}

MessageFolder::MessageFolder(Repository& repository, Mover& mover)
    : repository_(repository), mover_(mover), inbox_(repository.settings().message) {}

void MessageFolder::work() {
  const std::int64_t now = repository_.now().instant;
  const bool is_time = now >= next_check_;
  if (is_time) next_check_ = now + repository_.settings().poll_millis;
  for (const std::string& name : inbox_.take_news(now, is_time)) {
    if (name.ends_with(".msg") && valid_utf8_size(name) == name.size()) unfinished_.insert(name);
  }
  for (const std::string& name : std::exchange(unfinished_, {})) {
    if (const auto until = inbox_.unfinished_until(name, now)) {
      unfinished_.insert(name);
      next_check_ = std::min(next_check_, *until);
    } else if (status_of(inbox_.path(name))) {
      take(name);
    }
  }
}

void MessageFolder::take(const std::string& name) {
  const Settings& settings = repository_.settings();
  const std::string text = read_start(inbox_.path(name), largest_message_file + 1).value_or("");
  const bool is_text = text.size() <= largest_message_file && valid_utf8_size(text) == text.size() &&
                       text.find('\0') == std::string::npos;
  std::map<std::string, std::string> fields = read_fields(is_text ? text : "");
  const char timing = upper_ascii(fields["TYPE"])[0];

  Repository::Change change(repository_);
  const auto found = repository_.catalog().jobs.find(fields["SYSTEM"] + "." + fields["JOB"]);
  if (found == repository_.catalog().jobs.end() || std::string_view("DFMR").find(timing) == std::string_view::npos) {
    repository_.event(Severity::Medium, nullptr,
                      quote(name) + " goes to corrupt: expected UTF-8 text with a job's SYSTEM and JOB, and a TYPE");
    mover_.move(inbox_.path(name), dated_folder(settings.corrupt, nullptr, repository_.now().day));
    return mover_.commit(change);
  }
  // Only a log may be attached, or anyone who can write here could have any of the server's files mailed.
  std::error_code missing;
  const std::string attachment = std::filesystem::canonical(fields["ATT"], missing);
  const bool is_log = attachment.starts_with(std::filesystem::canonical(settings.log, missing).string() + "/");
  repository_.notify(found->second, {static_cast<Timing>(timing), parse_day(fields["TXDATE"]).value_or(no_day),
                                     fields["SUBJECT"], fields["CONTENT"], is_log && !missing ? attachment : ""});
  mover_.move(inbox_.path(name), dated_folder(settings.complete, &found->second, repository_.now().day));
  mover_.commit(change);
}

}
