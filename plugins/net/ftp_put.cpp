#include <algorithm>

#include "ftp.h"
#include "local_files.h"
#include "samovar/sdk/entry.h"

namespace samovar {
namespace {

struct FtpPutSettings {
  FtpSettings server;
  VarText local_folder;
  VarText wildcard;
  VarText folder;
  bool only_new = false;
  bool removes = false;

  void declare(Options& options) {
    server.declare(options);
    options.add("localDirectory", local_folder, "The folder with the files to send.");
    options.add("wildcard", wildcard, "A regular expression for their names.");
    options.add("remoteDirectory", folder, "The folder on the server.");
    options.add("only_new", only_new, "Whether a file that the server has is left out.");
    options.add("remove", removes, "Whether a file is deleted once it is sent.");
  }
};

class FtpPut final : public JobEntry<FtpPutSettings> {
 public:
  static constexpr EntryTraits traits{.title = "Put a file with FTP", .summary = "Uploads a folder's files."};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    const FilesToSend local(settings().local_folder, settings().wildcard, settings().removes, context());
    const std::string folder = context().expand(settings().folder);
    Ftp server(settings().server, false, context());
    server.require_folder(folder, false);
    const auto present = settings().only_new ? server.files_in(folder) : std::vector<std::string>();
    if (!local.has_folder) context().log().warning("The local folder does not exist, so nothing is sent");
    for (const std::string& path : local.paths) {
      const std::string name(short_name(path));
      if (std::binary_search(present.begin(), present.end(), name)) continue;
      server.upload(context().files().read(path), folder, name);
      if (settings().removes) context().files().remove(path);
    }
    result.success = true;
  }
};

}

SAMOVAR_ENTRY("FTP_PUT", FtpPut);

}
