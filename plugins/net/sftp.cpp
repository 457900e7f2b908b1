#include "sftp.h"

#include "samovar/sdk/file_selection.h"
#include "samovar/sdk/strings.h"
#include "trust.h"
#include "wire_text.h"

namespace samovar {
namespace {

constexpr int ssh_port = 22;
constexpr int http_port = 80;

/// As OpenSSH's list of known hosts spells it.
std::string known_name(const LoginSettings& login, const Context& context) {
  const std::string host = lower_ascii(strip(context.expand(login.host)));
  const int port = port_of(context.expand(login.port), ssh_port);
  return port == ssh_port ? host : fmt::format("[{}]:{}", host, port);
}

/// The signatures that OpenSSH asks of RSA keys since 8.8 came with libssh2 1.11.
bool signs_rsa_with_sha1_only() {
  const char* library = curl_version_info(CURLVERSION_NOW)->libssh_version;
  const std::vector<std::string_view> parts = split(library != nullptr ? library : "", '.');
  return parts.size() > 1 && parts[0] == "libssh2/1" && parse_integer(parts[1]) < 11;
}

}

void SftpSettings::declare(Options& options) {
  login.declare(options);
  options.add("usekeyfilename", uses_key, "Whether to log in with a private key.");
  options.add("keyfilename", key_file, "The key's file.");
  options.add("keyfilepass", passphrase, "Its passphrase.");
  options.add("compression", compression, "zlib to compress the connection, or none.");
  options.add("proxyType", proxy_type, "The kind of proxy: HTTP or SOCKS5.");
  options.add("proxyHost", proxy_host, "The proxy's host, if there is one.");
  options.add("proxyPort", proxy_port, "Its port.");
  options.add("proxyUsername", proxy_user, "Its user.");
  options.add("proxyPassword", proxy_password, "That user's password.");
}

Remote::Server Sftp::server_of(const SftpSettings& settings, const Context& context) {
  const LoginSettings& login = settings.login;
  const bool is_socks = settings.proxy_type == "SOCKS5";
  Proxy proxy{context.expand(settings.proxy_host),
              port_of(context.expand(settings.proxy_port), is_socks ? usual_socks_port : http_port),
              is_socks ? Proxy::Kind::Socks : Proxy::Kind::Http, context.expand(settings.proxy_user),
              password_of(settings.proxy_password, context)};
  return {origin_of("sftp", context.expand(login.host), port_of(context.expand(login.port), ssh_port)),
          "/~/",
          "",
          {context.expand(login.user), password_of(login.password, context), std::move(proxy)},
          Charset("UTF-8")};
}

Sftp::Sftp(const SftpSettings& settings, Context& context)
    : Remote("sftp", server_of(settings, context), context),
      known_as_(known_name(settings.login, context)),
      passphrase_(password_of(settings.passphrase, context)),
      has_password_(!password_of(settings.login.password, context).empty()),
      compresses_(settings.compression == "zlib") {
  if (!settings.uses_key) return;
  if (settings.key_file.empty()) fail(ErrorKind::Invalid, "the key's file has no name");
  key_file_ = existing(path_of(settings.key_file, context), context).path;
  has_rsa_key_ = is_rsa_key(key_file_, context);
}

void Sftp::log_in() {
  prepare("log in to", "");
  run_commands(CURLOPT_QUOTE, {});
}

void Sftp::remove(const std::string& folder, const std::string& name) {
  prepare("delete " + quote(name) + " in", folder);
  run_commands(CURLOPT_QUOTE, {"rm " + double_quoted(remote_path(folder, plain_name(name)))});
}

int Sftp::on_host_key(void* self, int /*type*/, const char* key, std::size_t size) {
  Sftp& sftp = *static_cast<Sftp*>(self);
  const bool is_known = sftp.session().guarded([&] { check_host_key(sftp.known_as_, {key, size}, sftp.context()); });
  return is_known ? CURLKHMATCH_OK : CURLKHMATCH_MISMATCH;
}

void Sftp::set_options() {
  session().set(CURLOPT_SSH_HOSTKEYFUNCTION, on_host_key);
  session().set(CURLOPT_SSH_HOSTKEYDATA, this);
  session().set(CURLOPT_SSH_COMPRESSION, compresses_ ? 1L : 0L);
  session().set(CURLOPT_HTTPPROXYTUNNEL, 1L);
  // Only what the options name: neither an agent nor the keys in the home folder.
  long logins = has_password_ || key_file_.empty() ? CURLSSH_AUTH_PASSWORD | CURLSSH_AUTH_KEYBOARD : 0;
  if (!key_file_.empty()) {
    logins |= CURLSSH_AUTH_PUBLICKEY;
    session().set(CURLOPT_SSH_PRIVATE_KEYFILE, key_file_);
    session().set(CURLOPT_KEYPASSWD, passphrase_);
  }
  session().set(CURLOPT_SSH_AUTH_TYPES, logins);
  if (!signs_rsa_with_sha1_only()) return;
  const std::string cause =
      "libssh2 before 1.11 uses RSA keys only with SHA-1 (ssh-rsa), which OpenSSH 8.8 and later refuse; ";
  session().explain(CURLE_FAILED_INIT, cause + "if the server has no other host key, it needs an Ed25519 or ECDSA one");
  if (has_rsa_key_) session().explain(CURLE_LOGIN_DENIED, cause + "log in with an Ed25519 or ECDSA key instead");
}

}
