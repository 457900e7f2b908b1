#include <algorithm>

#include "ftp.h"
#include "samovar/sdk/file_selection.h"
#include "samovar/sdk/file_target.h"
#include "samovar/sdk/result_files.h"
#include "samovar/sdk/safe_removal.h"
#include "samovar/sdk/success_condition.h"

namespace samovar {
namespace {

struct FtpGetSettings {
  FtpSettings server;
  VarText folder;
  VarText wildcard;
  VarText target_folder;
  DatedName stamp;
  bool only_new = false;
  IfExists if_exists = IfExists::Keep;
  bool removes = false;
  bool moves = false;
  VarText move_folder;
  bool creates_move_folder = false;
  bool adds_to_result = true;
  SuccessCondition condition;

  void declare(Options& options) {
    server.declare(options);
    options.add("ftpdirectory", folder, "The folder on the server.");
    options.add("wildcard", wildcard, "A regular expression for the names of the files to get.");
    options.add("targetdirectory", target_folder, "The folder to save them in.");
    stamp.declare(options, {.before_extension = "AddDateBeforeExtension"}, "a saved file's name");
    options.add("only_new", only_new, "Whether an existing file is kept from being replaced.");
    options.choice("ifFileExists", if_exists,
                   {{"ifFileExistsSkip", IfExists::Keep},
                    {"ifFileExistsCreateUniq", IfExists::Unique},
                    {"ifFileExistsFail", IfExists::Fail}},
                   "What happens instead.");
    options.add("remove", removes, "Whether a saved file is deleted from the server.");
    options.add("movefiles", moves, "Whether it is moved there instead.");
    options.add("movetodirectory", move_folder, "The server's folder that it moves to.");
    options.add("createmovefolder", creates_move_folder, "Whether to create that folder.");
    options.add("isaddresult", adds_to_result, "Whether the saved files are added to the result.");
    condition.declare(options, "nr_limit");
  }
};

class FtpGet final : public JobEntry<FtpGetSettings> {
 public:
  static constexpr EntryTraits traits{.title = "Get a file with FTP", .summary = "Downloads a folder's files."};

  FtpGet(const Settings& settings, EntryContext& context)
      : JobEntry(settings, context),
        folder_(with_slashes(settings.folder)),
        move_folder_(with_slashes(settings.move_folder)) {}

  void run(Result& result) override {
    if (settings().target_folder.empty()) fail(ErrorKind::Invalid, "the target folder has no name");
    const std::string target_folder = path_of(settings().target_folder, context());
    const Wildcard wildcard(takes_away() ? wildcard_to_remove(settings().wildcard, context())
                                         : context().expand(settings().wildcard));
    Ftp server(settings().server, true, context());
    if (settings().moves) {
      if (move_folder_.empty()) fail(ErrorKind::Invalid, "the folder to move the files to has no name");
      server.require_folder(move_folder_.starts_with('/') ? move_folder_ : remote_path(folder_, move_folder_),
                            settings().creates_move_folder);
    }
    Tally tally(settings().condition, context());
    ResultFileAdder files(result, context(), settings().adds_to_result);
    for (const std::string& name : server.files_in(folder_)) {
      if (!wildcard.admits(name)) continue;
      tally.attempt([&] {
        const auto target =
            choose_target(settings().stamp.apply(child_path(target_folder, Remote::plain_name(name)), context()),
                          settings().only_new ? settings().if_exists : IfExists::Overwrite, context(),
                          DatedName::masked("yyyyMMdd_HHmmssSSS", true));
        if (!target) return;
        server.download(folder_, name, *target);
        tally.count_done();
        files.add(*target);
        if (takes_away()) take_away(server, name, *target);
      });
    }
    tally.report(result);
    result.files_retrieved = tally.done();
  }

 private:
  std::string with_slashes(const VarText& folder) const {
    std::string text = context().expand(folder);
    std::replace(text.begin(), text.end(), '\\', '/');
    return text;
  }

  bool takes_away() const { return settings().removes || settings().moves; }

  void take_away(Ftp& server, const std::string& name, const std::string& saved) const {
    make_durable(saved);
    settings().removes ? server.remove(folder_, name) : server.move(folder_, name, move_folder_);
  }

  std::string folder_;
  std::string move_folder_;
};

}

SAMOVAR_ENTRY("FTP", FtpGet);

}
