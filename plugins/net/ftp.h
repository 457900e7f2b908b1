#pragma once

#include "remote.h"

namespace samovar {

struct FtpSettings {
  LoginSettings login;
  bool is_binary = false;
  bool is_active = false;
  std::string silence_millis = "10000";
  std::string name_encoding = "ISO-8859-1";
  VarText gateway_host, gateway_port, gateway_user, gateway_password;
  VarText socks_host, socks_port, socks_user, socks_password;

  void declare(Options& options);
};

class Ftp final : public Remote {
 public:
  /// An FTP proxy learns the server from the login, as "user@server", if `names_server` is set.
  Ftp(const FtpSettings& settings, bool names_server, Context& context);

  /// Throws unless the server has the folder, or creates it.
  void require_folder(const std::string& folder, bool creates);
  void remove(const std::string& folder, const std::string& name);
  /// `target` is absolute or relative to `folder`.
  void move(const std::string& folder, const std::string& name, const std::string& target);

 private:
  static Server server_of(const FtpSettings& settings, bool names_server, const Context& context);
  void set_options() override;
  std::unique_ptr<ByteSource> as_sent(std::unique_ptr<ByteSource> source) override;

  const FtpSettings& settings_;
};

}
