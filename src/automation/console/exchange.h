#pragma once

#include <map>
#include <optional>
#include <string>

namespace samovar::automation::console {

using Fields = std::map<std::string, std::string>;

/// What the console needs of an HTTP request.
struct Call {
  bool is_post = false;
  std::string path;
  Fields query;
  std::string body;
  std::string client_address;
  /// The session cookie's value, and the headers Authorization and X-CSRF-Token.
  std::string session, authorization, csrf_token;
};

struct Reply {
  std::string body;
  std::string content_type = "application/json";
  int status = 200;
  Fields headers{};
  /// Sets the session cookie, or with the empty text removes it.
  std::optional<std::string> session{};
};

/// {"error": message}
Reply refusal(int status, const std::string& message);

}
