#include "mail_text.h"

#include <openssl/rand.h>

#include <algorithm>
#include <array>
#include <ctime>

#include "samovar/error.h"
#include "samovar/expr/digest.h"
#include "samovar/expr/unicode.h"
#include "samovar/sdk/strings.h"
#include "wire_text.h"

namespace samovar {
namespace {

constexpr std::string_view separators = ",; \t";
constexpr std::string_view fold = "\r\n ";

bool is_plain(std::string_view text) {
  constexpr std::size_t longest = 900;  // a line of mail may have 998 bytes
  return text.size() <= longest && text.find("=?") == std::string_view::npos &&
         std::all_of(text.begin(), text.end(), [](char byte) { return byte >= ' ' && byte <= '~'; });
}

/// The encoded words of RFC 2047, on as many lines as they need. Line breaks become blanks.
std::string encoded_words(std::string text) {
  constexpr std::size_t word_bytes = 36;
  std::replace_if(
      text.begin(), text.end(), [](char byte) { return static_cast<unsigned char>(byte) < ' '; }, ' ');
  std::vector<std::string> words;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t start = at;
    while (at < text.size() && at - start < word_bytes) next_code_point(text, at);
    words.push_back("=?UTF-8?B?" + base64(text.substr(start, at - start)) + "?=");
  }
  return join(words, fold);
}

std::string checked_address(std::string_view address, std::string_view role) {
  const bool is_valid = !address.empty() && is_plain(address) && address.front() != '@' && address.back() != '@' &&
                        address.find_first_of(" <>()[],;:\\\"") == std::string_view::npos &&
                        std::count(address.begin(), address.end(), '@') <= 1;
  if (!is_valid) fail(ErrorKind::Data, "the {} {} is not a mail address", role, quote(address));
  return std::string(address);
}

/// Takes the next word from `rest`: text in quotes, an address in angle brackets, or up to a separator.
std::string_view take_word(std::string_view& rest) {
  std::size_t size = rest.find_first_of(std::string(separators) + '<', 1);
  if (rest[0] == '"' || rest[0] == '<') size = std::min(rest.find(rest[0] == '<' ? '>' : '"', 1), rest.size()) + 1;
  const std::string_view word = rest.substr(0, size);
  rest.remove_prefix(word.size());
  return word;
}

std::string spelled(const std::vector<Mailbox>& mailboxes) {
  std::vector<std::string> texts;
  for (const auto& [name, address] : mailboxes) {
    const std::string phrase = is_plain(name) ? double_quoted(name) : encoded_words(name);
    texts.push_back(name.empty() ? address : fmt::format("{} <{}>", phrase, address));
  }
  return join(texts, "," + std::string(fold));
}

std::string new_message_id(std::string_view sender) {
  std::array<char, 16> random{};
  if (RAND_bytes(reinterpret_cast<unsigned char*>(random.data()), random.size()) != 1) {
    fail(ErrorKind::Failure, "cannot get random bytes for a message's id");
  }
  return fmt::format("<{}@{}>", to_hex({random.data(), random.size()}), sender.substr(sender.find('@') + 1));
}

}

std::vector<Mailbox> read_mailboxes(const std::string& list, std::string_view role) {
  const std::string line(strip(list));
  std::vector<Mailbox> mailboxes;
  std::vector<std::string> words;  // a name if an address in brackets follows, else local addresses such as "root"
  const auto flush = [&] {
    for (const std::string& word : std::exchange(words, {})) mailboxes.push_back({"", checked_address(word, role)});
  };
  for (std::string_view rest = one_line(line, "the " + std::string(role)); !rest.empty();) {
    if (separators.find(rest[0]) != std::string_view::npos) {
      if (rest[0] == ',' || rest[0] == ';') flush();
      rest.remove_prefix(1);
    } else if (const std::string_view word = take_word(rest); word.starts_with('<') && word.ends_with('>')) {
      std::string name = join(std::exchange(words, {}), " ");
      std::erase(name, '"');
      mailboxes.push_back({name, checked_address(word.substr(1, word.size() - 2), role)});
    } else {
      words.emplace_back(word);
      if (word[0] != '"' && word.find('@') != std::string_view::npos) flush();
    }
  }
  flush();
  return mailboxes;
}

Mailbox sender_of(const MailMessage& message) {
  const std::vector<Mailbox> senders = read_mailboxes(message.from, "sender");
  if (senders.size() != 1) fail(ErrorKind::Data, "a message needs one sender, not {}", quote(message.from));
  return {message.from_name.empty() ? senders[0].name : message.from_name, senders[0].address};
}

std::vector<std::string> message_headers(const MailMessage& message) {
  const Mailbox sender = sender_of(message);
  std::array<char, 64> date{};
  const std::time_t now = std::time(nullptr);
  std::tm utc{};
  ::gmtime_r(&now, &utc);
  // Not the names of strftime, which follow the host's locale.
  static constexpr std::string_view months = "JanFebMarAprMayJunJulAugSepOctNovDec";
  const std::size_t size = std::strftime(date.data(), date.size(), "%Y %H:%M:%S +0000", &utc);
  std::vector<std::string> lines{
      fmt::format("Date: {} {} {}", utc.tm_mday, months.substr(static_cast<std::size_t>(utc.tm_mon) * 3, 3),
                  std::string_view(date.data(), size)),
      "From: " + spelled({sender}), "Message-ID: " + new_message_id(sender.address)};
  const auto add = [&](std::string_view name, const std::string& value) {
    if (!value.empty()) lines.push_back(fmt::format("{}: {}", name, value));
  };
  add("Reply-To", spelled(read_mailboxes(message.reply_to, "reply address")));
  add("To", spelled(read_mailboxes(message.to, "recipient")));
  add("Cc", spelled(read_mailboxes(message.cc, "recipient")));
  add("Subject", is_plain(message.subject) ? message.subject : encoded_words(message.subject));
  for (const auto& [name, value] : message.headers) {
    if (!value.empty()) lines.push_back(header_line(name, value));
  }
  return lines;
}

std::vector<std::string> attachment_headers(const MailAttachment& attachment) {
  const std::string& name = attachment.name;
  std::vector<std::string> lines{
      fmt::format("Content-Disposition: {}; filename{}", attachment.content_id.empty() ? "attachment" : "inline",
                  is_plain(name) ? '=' + double_quoted(name) : "*=UTF-8''" + percent_encoded(name))};
  if (!attachment.content_id.empty()) lines.push_back(header_line("Content-ID", '<' + attachment.content_id + '>'));
  return lines;
}

}
