#include "drivers/mysql/link.h"

#include <soci/mysql/soci-mysql.h>

#include "drivers/soci.h"
#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar::database::mysql {
namespace {

enum class Tls { Off, IfOffered, Unverified, Authority, Identity };

Tls tls_of(const Definition& definition) {
  const std::string mode = lower_ascii(definition.option("sslmode"));
  if (mode.starts_with("verify")) return mode.ends_with("ca") ? Tls::Authority : Tls::Identity;
  if (mode == "required" || mode == "trust") return Tls::Unverified;
  if (!definition.option_is("usessl", "true") && !definition.option_is("requiressl", "true")) {
    const bool declined = mode.starts_with("disable") || definition.option_is("usessl", "false");
    return declined || definition.is_mariadb() ? Tls::Off : Tls::IfOffered;
  }
  if (definition.option_is("verifyservercertificate", "true")) return Tls::Authority;
  return definition.is_mariadb() && !definition.option_is("trustservercertificate", "true") ? Tls::Identity
                                                                                            : Tls::Unverified;
}

std::string connect_string(const Definition& definition, unsigned seconds) {
  std::string text = fmt::format("charset=utf8mb4 connect_timeout={}", seconds);
  const auto add = [&](std::string_view key, std::string_view value) {
    if (value.empty()) return;
    text += fmt::format(" {}='", key);
    for (const char letter : value) text.append(letter == '\'' || letter == '\\' ? "\\" : "").push_back(letter);
    text += '\'';
  };
  // The library would take "localhost" for a socket file and ignore the port.
  add("host", definition.host.empty() || definition.host == "localhost" ? "127.0.0.1" : definition.host);
  add("port", definition.port);
  add("db", definition.database);
  add("user", definition.user);
  add("password", definition.password);
  return text;
}

/// SOCI can neither demand TLS nor check the server's name.
std::shared_ptr<MYSQL> connect_with_tls(const Definition& definition, unsigned seconds, Tls tls) {
  std::shared_ptr<MYSQL> link(mysql_init(nullptr), mysql_close);
  MYSQL* handle = link.get();
  if (handle == nullptr) throw std::bad_alloc();
  const my_bool yes = 1;
  const unsigned protocol = MYSQL_PROTOCOL_TCP;
  mysql_options(handle, MYSQL_OPT_PROTOCOL, &protocol);
  mysql_options(handle, MYSQL_SET_CHARSET_NAME, "utf8mb4");
  mysql_options(handle, MYSQL_OPT_CONNECT_TIMEOUT, &seconds);
  mysql_options(handle, MYSQL_OPT_SSL_ENFORCE, &yes);
  if (tls == Tls::Identity) mysql_options(handle, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &yes);
  const std::string authority = definition.option("serversslcert");
  if (tls == Tls::Authority || tls == Tls::Identity) {
    mysql_options(handle, MYSQL_OPT_SSL_CA,
                  authority.empty() ? "/etc/ssl/certs/ca-certificates.crt" : authority.c_str());
  }
  if (mysql_real_connect(handle, definition.host.c_str(), definition.user.c_str(), definition.password.c_str(),
                         definition.database.c_str(), parse_integer(definition.port).value_or(0), nullptr,
                         CLIENT_FOUND_ROWS | CLIENT_MULTI_RESULTS) == nullptr) {
    throw Error(ErrorKind::Io, mysql_error(handle));
  }
  if (tls != Tls::IfOffered && mysql_get_ssl_cipher(handle) == nullptr) {
    fail(ErrorKind::Io, "it asks for TLS, which the server does not offer");
  }
  return link;
}

}

std::shared_ptr<MYSQL> connect(const Definition& definition, unsigned timeout_seconds) {
  if (const Tls tls = tls_of(definition); tls != Tls::Off) return connect_with_tls(definition, timeout_seconds, tls);
  const auto session =
      std::make_shared<soci::session>(*soci::factory_mysql(), connect_string(definition, timeout_seconds));
  return {session, static_cast<soci::mysql_session_backend*>(session->get_backend())->conn_};
}

}
