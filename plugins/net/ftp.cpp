#include "ftp.h"

#include "wire_text.h"

namespace samovar {
namespace {

constexpr int ftp_port = 21;

/// Turns CR LF into LF. In text mode libcurl puts a CR before each LF, also where there is one.
class BareLineFeeds final : public ByteSource {
 public:
  explicit BareLineFeeds(std::unique_ptr<ByteSource> source) : source_(std::move(source)) {}

  std::size_t read(std::span<char> into) override {
    std::size_t kept = 0;
    for (; kept < into.size() && has_byte(); ++kept) {
      into[kept] = block_[at_++];
      if (into[kept] == '\r' && has_byte() && block_[at_] == '\n') into[kept] = block_[at_++];
    }
    return kept;
  }
  std::optional<double> progress() const override { return source_->progress(); }

 private:
  bool has_byte() {
    if (at_ == size_) {
      size_ = source_->read(block_);
      at_ = 0;
    }
    return size_ > 0;
  }

  std::unique_ptr<ByteSource> source_;
  std::array<char, std::size_t{64} << 10> block_{};
  std::size_t size_ = 0;
  std::size_t at_ = 0;
};

}

void FtpSettings::declare(Options& options) {
  login.declare(options);
  options.add("binary", is_binary, "Whether files go as they are, not as text whose line ends are converted.");
  options.add("active", is_active, "Whether the server opens the data connections.");
  options.add("timeout", silence_millis, "How many milliseconds the server may be silent; 0 means 300,000.");
  options.add("control_encoding", name_encoding, "The encoding of names on the server.");
  options.add("proxy_host", gateway_host, "An FTP proxy to connect to instead.");
  options.add("proxy_port", gateway_port, "Its port, if not 21.");
  options.add("proxy_username", gateway_user, "Its user, for getting files.");
  options.add("proxy_password", gateway_password, "That user's password.");
  options.add("socksproxy_host", socks_host, "The host of a SOCKS 5 proxy.");
  options.add("socksproxy_port", socks_port, "Its port, if not 1080.");
  options.add("socksproxy_username", socks_user, "Its user.");
  options.add("socksproxy_password", socks_password, "That user's password.");
}

Remote::Server Ftp::server_of(const FtpSettings& settings, bool names_server, const Context& context) {
  const std::string host = context.expand(settings.login.host);
  const std::string gateway = context.expand(settings.gateway_host);
  Link link{
      .user = context.expand(settings.login.user),
      .password = password_of(settings.login.password, context),
      .proxy = {context.expand(settings.socks_host), port_of(context.expand(settings.socks_port), usual_socks_port),
                Proxy::Kind::Socks, context.expand(settings.socks_user), password_of(settings.socks_password, context)},
      .silence_limit = limit_of(context.expand({settings.silence_millis}))};
  if (names_server && !gateway.empty()) {
    link.user += '@' + host;
    if (!settings.gateway_user.empty()) link.user += ' ' + context.expand(settings.gateway_user);
    const std::string password = password_of(settings.gateway_password, context);
    if (!password.empty()) link.password += ' ' + password;
  }
  const int port = port_of(context.expand(gateway.empty() ? settings.login.port : settings.gateway_port), ftp_port);
  return {origin_of("ftp", gateway.empty() ? host : gateway, port), "/", "/", std::move(link),
          Charset(settings.name_encoding)};
}

Ftp::Ftp(const FtpSettings& settings, bool names_server, Context& context)
    : Remote("ftp", server_of(settings, names_server, context), context), settings_(settings) {}

void Ftp::require_folder(const std::string& folder, bool creates) {
  prepare("enter", folder);
  session().set(CURLOPT_FTP_CREATE_MISSING_DIRS, creates ? 1L : 0L);
  run_commands(CURLOPT_POSTQUOTE, {});
}

void Ftp::remove(const std::string& folder, const std::string& name) {
  prepare("delete " + quote(name) + " in", folder);
  run_commands(CURLOPT_POSTQUOTE, {"DELE " + plain_name(name)});
}

void Ftp::move(const std::string& folder, const std::string& name, const std::string& target) {
  prepare("move " + quote(name) + " from", folder);
  run_commands(CURLOPT_POSTQUOTE, {"RNFR " + plain_name(name), "RNTO " + remote_path(target, name)});
}

void Ftp::set_options() {
  session().set(CURLOPT_FTP_FILEMETHOD, long{CURLFTPMETHOD_SINGLECWD});
  session().set(CURLOPT_TRANSFERTEXT, settings_.is_binary ? 0L : 1L);
  if (settings_.is_active) session().set(CURLOPT_FTPPORT, "-");
}

std::unique_ptr<ByteSource> Ftp::as_sent(std::unique_ptr<ByteSource> source) {
  if (settings_.is_binary) return source;
  return std::make_unique<BareLineFeeds>(std::move(source));
}

}
