#include <unordered_set>

#include "samovar/sdk/file_selection.h"
#include "samovar/sdk/file_target.h"
#include "samovar/sdk/result_files.h"
#include "samovar/sdk/safe_removal.h"
#include "sftp.h"

namespace samovar {
namespace {

struct SftpGetSettings {
  SftpSettings server;
  VarText folder;
  VarText wildcard;
  bool names_from_rows = false;
  VarText target_folder;
  bool creates_target_folder = false;
  bool removes = false;
  bool adds_to_result = true;

  void declare(Options& options) {
    server.declare(options);
    options.add("sftpdirectory", folder, "The folder on the server.");
    options.add("wildcard", wildcard, "A regular expression for the names of the files to get.");
    options.add("copyprevious", names_from_rows, "Whether the first field of the result rows gives the names instead.");
    options.add("targetdirectory", target_folder, "The folder to save the files in.");
    options.add("createtargetfolder", creates_target_folder, "Whether to create it.");
    options.add("remove", removes, "Whether a saved file is deleted from the server.");
    options.add("isaddresult", adds_to_result, "Whether the saved files are added to the result.");
  }
};

class SftpGet final : public JobEntry<SftpGetSettings> {
 public:
  static constexpr EntryTraits traits{.title = "Get a file with SFTP", .summary = "Downloads a folder's files."};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    result.success = true;
    std::unordered_set<std::string> wanted;
    if (settings().names_from_rows) {
      for (const TextRow& row : result_texts(result, context().conventions(), 1, "file name")) wanted.insert(row[0]);
      if (wanted.empty()) return;
    }
    if (settings().target_folder.empty()) fail(ErrorKind::Invalid, "the target folder has no name");
    const std::string target_folder = path_of(settings().target_folder, context());
    require_folder(target_folder, settings().creates_target_folder, context());
    const Wildcard wildcard(pattern());
    const std::string folder = context().expand(settings().folder);
    Sftp server(settings().server, context());
    ResultFileAdder files(result, context(), settings().adds_to_result);
    result.files_retrieved = 0;
    for (const std::string& name : server.files_in(folder)) {
      if (settings().names_from_rows ? !wanted.contains(name) : !wildcard.admits(name)) continue;
      const std::string target = child_path(target_folder, Remote::plain_name(name));
      server.download(folder, name, target);
      ++result.files_retrieved;
      files.add(target);
      if (!settings().removes) continue;
      make_durable(target);
      server.remove(folder, name);
    }
  }

 private:
  std::string pattern() const {
    if (settings().names_from_rows) return {};
    return settings().removes ? wildcard_to_remove(settings().wildcard, context())
                              : context().expand(settings().wildcard);
  }
};

}

SAMOVAR_ENTRY("SFTP", SftpGet);

}
