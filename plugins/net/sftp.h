#pragma once

#include "remote.h"

namespace samovar {

struct SftpSettings {
  LoginSettings login;
  bool uses_key = false;
  VarText key_file;
  VarText passphrase;
  std::string compression = "none";
  std::string proxy_type = "HTTP";
  VarText proxy_host, proxy_port, proxy_user, proxy_password;

  void declare(Options& options);
};

class Sftp final : public Remote {
 public:
  Sftp(const SftpSettings& settings, Context& context);

  /// The other members do so too, when they need to.
  void log_in();
  void remove(const std::string& folder, const std::string& name);

 private:
  static Server server_of(const SftpSettings& settings, const Context& context);
  static int on_host_key(void* self, int type, const char* key, std::size_t size);
  void set_options() override;

  std::string known_as_;
  std::string key_file_;
  std::string passphrase_;
  bool has_password_;
  bool compresses_;
  bool has_rsa_key_ = false;
};

}
