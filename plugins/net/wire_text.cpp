#include "wire_text.h"

#include <curl/curl.h>
#include <openssl/evp.h>

#include <algorithm>
#include <memory>

#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

/// Whether it is not empty, and has only ASCII letters, digits and those `signs`.
bool is_word(std::string_view text, std::string_view signs) {
  return !text.empty() && std::all_of(text.begin(), text.end(), [&](char byte) {
    const char lower = static_cast<char>(byte | ' ');
    return (lower >= 'a' && lower <= 'z') || (byte >= '0' && byte <= '9') || signs.find(byte) != std::string_view::npos;
  });
}

}

const std::string& one_line(const std::string& text, std::string_view what) {
  if (text.find_first_of(std::string_view("\r\n\0", 3)) != std::string::npos) {
    fail(ErrorKind::Data, "{} holds a line break or a zero byte", what);
  }
  return text;
}

std::string header_line(const std::string& name, const std::string& value) {
  if (!is_word(name, "!#$%&'*+-.^_`|~")) fail(ErrorKind::Data, "{} is not the name of a header", quote(name));
  return name + ": " + one_line(value, "the value of the header " + name);
}

std::string percent_encoded(std::string_view bytes) {
  if (bytes.empty()) return {};
  const std::unique_ptr<char, void (*)(void*)> encoded(
      curl_easy_escape(nullptr, bytes.data(), static_cast<int>(bytes.size())), curl_free);
  if (!encoded) fail(ErrorKind::Data, "a value of {} bytes is too long for an address or a form", bytes.size());
  return encoded.get();
}

std::string form_encoded(const NamedTexts& fields) {
  std::string form;
  const auto append = [&](std::string_view text) {
    std::vector<std::string> words;
    for (const std::string_view word : split(text, ' ')) words.push_back(percent_encoded(word));
    form += join(words, "+");
  };
  for (const auto& [name, value] : fields) {
    if (!form.empty()) form += '&';
    append(name);
    form += '=';
    append(value);
  }
  return form;
}

std::string base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), reinterpret_cast<const unsigned char*>(bytes.data()),
                  static_cast<int>(bytes.size()));
  return text;
}

std::string double_quoted(std::string_view text) {
  std::string quoted = "\"";
  for (const char byte : text) quoted.append(byte == '"' || byte == '\\' ? "\\" : "") += byte;
  return quoted + '"';
}

std::string origin_of(std::string_view scheme, std::string_view host, int port) {
  host = strip(host);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (std::count(host.begin(), host.end(), ':') > 1 && is_word(host, ":.")) {
    return fmt::format("{}://[{}]:{}", scheme, host, port);
  }
  if (!is_word(host, "-._")) {
    fail(ErrorKind::Invalid, "{} is not the name of a host", quote(host.substr(host.rfind('@') + 1)));
  }
  return fmt::format("{}://{}:{}", scheme, lower_ascii(host), port);
}

curl_slist* curl_lines(const std::vector<std::string>& lines) {
  curl_slist* list = nullptr;
  for (const std::string& line : lines) {
    curl_slist* longer = curl_slist_append(list, line.c_str());
    if (longer == nullptr) {
      curl_slist_free_all(list);
      throw std::bad_alloc();
    }
    list = longer;
  }
  return list;
}

}
