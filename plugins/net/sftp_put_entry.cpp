#include "local_files.h"
#include "samovar/sdk/result_files.h"
#include "samovar/sdk/result_texts.h"
#include "sftp.h"

namespace samovar {
namespace {

struct SftpPutEntrySettings {
  SftpSettings server;
  VarText local_folder;
  VarText wildcard;
  bool allows_no_files = false;
  bool sends_rows = false;
  bool sends_result_files = false;
  VarText folder;
  bool creates_folder = false;
  AfterSending afterwards;
  VarText move_folder;

  void declare(Options& options) {
    server.declare(options);
    options.add("localdirectory", local_folder, "The folder with the files to send.");
    options.add("wildcard", wildcard, "A regular expression for their names.");
    options.add("successWhenNoFile", allows_no_files, "Whether the entry is true if there is no file at all.");
    options.add("copyprevious", sends_rows, "Whether the first field of the result rows names the files instead.");
    options.add("copypreviousfiles", sends_result_files, "Whether the result's files are sent instead.");
    options.add("sftpdirectory", folder, "The folder on the server.");
    options.add("createRemoteFolder", creates_folder, "Whether to create it.");
    afterwards.declare(options);
    options.add("destinationfolder", move_folder, "The local folder that sent files move to.");
  }
};

class SftpPutEntry final : public JobEntry<SftpPutEntrySettings> {
 public:
  static constexpr EntryTraits traits{.title = "Put a file with SFTP", .summary = "Uploads files."};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    result.success = true;
    const bool is_listed = settings().sends_rows || settings().sends_result_files;
    const std::vector<std::string> names = listed_names(result);
    if (is_listed && names.empty()) return;
    const std::vector<std::string> paths = is_listed ? existing_files(names) : files_in_folder();
    const std::string move_folder =
        settings().afterwards.prepare_folder(context().expand(settings().move_folder), context());
    Sftp server(settings().server, context());
    server.log_in();
    ResultFileAdder files(result, context());
    for (const std::string& path : paths) {
      server.upload(context().files().read(path), context().expand(settings().folder), std::string(short_name(path)),
                    settings().creates_folder);
      if (settings().afterwards.apply(path, move_folder, context())) files.add(path);
    }
  }

 private:
  std::vector<std::string> listed_names(const Result& result) const {
    std::vector<std::string> names;
    if (settings().sends_rows) {
      for (const TextRow& row : result_texts(result, context().conventions(), 1, "file name")) names.push_back(row[0]);
    }
    if (settings().sends_result_files) {
      for (const ResultFile& file : result.files) names.push_back(file.path);
    }
    return names;
  }

  std::vector<std::string> existing_files(const std::vector<std::string>& names) const {
    std::vector<std::string> paths;
    for (const std::string& name : names) {
      if (name.empty()) continue;
      const FileInfo file = context().files().info(context().files().resolve(name));
      if (file.is_folder()) fail(ErrorKind::Io, "{} is a folder, not a file", file.path);
      if (file.exists()) paths.push_back(file.path);
      if (!file.exists()) context().log().print(LogLevel::Error, "{} is missing, and is not sent", file.path);
    }
    require_files(!paths.empty());
    return paths;
  }

  std::vector<std::string> files_in_folder() const {
    const bool takes_away = settings().afterwards.action != AfterSending::Action::Nothing;
    const FilesToSend local(settings().local_folder, settings().wildcard, takes_away, context());
    if (!local.has_folder) fail(ErrorKind::Io, "{} is not a folder", context().expand(settings().local_folder));
    require_files(local.has_files);  // Kettle asks before it applies the wildcard
    return local.paths;
  }

  void require_files(bool has_files) const {
    if (!has_files && !settings().allows_no_files) fail(ErrorKind::Io, "there is no file to send");
  }
};

}

SAMOVAR_ENTRY("SFTPPUT", SftpPutEntry);

}
