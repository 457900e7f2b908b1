#pragma once

#include "session.h"
#include "wire_text.h"

namespace samovar {

/// A parsed http: or https: address.
class WebAddress {
 public:
  /// Throws a Data error, which does not show the text, if it is none.
  explicit WebAddress(std::string_view text);

  /// Both take encoded text.
  void extend_path(const std::string& more);
  void extend_query(const std::string& more);

  std::string whole() const { return part(CURLUPART_URL); }
  std::string host() const { return part(CURLUPART_HOST); }
  /// Scheme, host and port.
  std::string origin() const;
  /// For messages: without user, password and parameters.
  std::string shown() const;

 private:
  std::string part(CURLUPart which, unsigned flags = 0) const;
  void set(CURLUPart which, const std::string& text);

  std::unique_ptr<CURLU, void (*)(CURLU*)> url_;
};

struct HttpCall {
  WebAddress address;
  std::string method = "GET";
  NamedTexts headers{};
  std::string content_type{};  ///< Applies unless `headers` has one. Only a call with a type has a body.
  std::string body{};
  std::string body_file{};        ///< A resolved path, in place of `body`.
  bool awaits_challenge = false;  ///< Otherwise the login is sent at once.
  bool follows_redirects = true;
  bool has_secret_path = false;
  std::function<bool(const std::string& host)> bypasses_proxy{};
};

/// The value of the last header of that name, or the empty text.
std::string find_header(const NamedTexts& headers, std::string_view name);
/// The charset parameter of a content type, or the empty text.
std::string charset_in(std::string_view content_type);

/// Makes one call after another over connections that it keeps.
class HttpClient {
 public:
  /// `context` may be null unless a call sends a file.
  HttpClient(Link link, Context* context);

  /// Follows redirects, and returns the status once the answer's body is ready to be read. The login and the call's
  /// own headers go to the first origin only.
  int send(HttpCall call);
  /// Throws an Io error unless the status is from 200 to 299.
  void require_success(int status) const;
  /// Of the last answer, as they were sent.
  NamedTexts headers() const;
  Session& answer() { return session_; }

 private:
  int send_once(const HttpCall& call, const Link& link, unsigned long logins);
  void set_body(const HttpCall& call);

  Link link_;
  Context* context_;
  Session session_;
};

}
