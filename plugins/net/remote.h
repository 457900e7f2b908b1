#pragma once

#include <optional>

#include "samovar/sdk/encoding.h"
#include "session.h"

namespace samovar {

/// The files on an FTP or SFTP server, over one connection. A folder is absolute or relative to the login's; the empty
/// text is that folder itself. A name that is not that of a file directly in the folder is an error.
class Remote {
 public:
  virtual ~Remote() = default;

  /// The names of all but the folders, sorted.
  std::vector<std::string> files_in(const std::string& folder);
  /// The target appears only when it is whole.
  void download(const std::string& folder, const std::string& name, const std::string& target);
  void upload(std::unique_ptr<ByteSource> source, const std::string& folder, const std::string& name,
              bool creates_folder = false);

  /// Returns the name, or throws a Data error.
  static const std::string& plain_name(const std::string& name);

 protected:
  struct Server {
    std::string origin;
    std::string home;  ///< What a URL has before a relative path,
    std::string root;  ///< and before an absolute one.
    Link link;
    Charset charset;  ///< Of names.
  };

  Remote(const char* protocol, Server server, Context& context);

  /// Prepares a transfer of a file, or without a name, of the folder.
  void prepare(std::string_view verb, const std::string& folder, const std::string& name = {});
  /// Runs the prepared transfer for those commands alone.
  void run_commands(CURLoption when, const std::vector<std::string>& commands);
  /// Sets the protocol's own options for a transfer.
  virtual void set_options() = 0;
  virtual std::unique_ptr<ByteSource> as_sent(std::unique_ptr<ByteSource> source) { return source; }

  Session& session() { return session_; }
  Context& context() const { return context_; }

 private:
  std::string listing(const std::string& folder, bool only_names);

  Server server_;
  Context& context_;
  Session session_;
};

/// "folder/name", or the name alone in the empty folder.
std::string remote_path(const std::string& folder, const std::string& name);

/// The options that name a server and its user.
struct LoginSettings {
  VarText host;
  VarText port;
  VarText user;
  VarText password;

  void declare(Options& options);
};

}
