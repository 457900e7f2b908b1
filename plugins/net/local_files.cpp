#include "local_files.h"

#include "samovar/sdk/file_selection.h"
#include "samovar/sdk/file_target.h"
#include "samovar/sdk/safe_removal.h"

namespace samovar {

FilesToSend::FilesToSend(const VarText& folder, const VarText& wildcard, bool takes_away, Context& context) {
  if (context.expand(folder).empty()) fail(ErrorKind::Invalid, "the local folder has no name");
  const std::string path = takes_away ? path_to_remove(folder, context) : path_of(folder, context);
  const Wildcard names(takes_away ? wildcard_to_remove(wildcard, context) : context.expand(wildcard));
  has_folder = context.files().info(path).is_folder();
  if (!has_folder) return;
  for (const FileInfo& file : list_below(path, Descent::None, context)) {
    if (file.kind != FileInfo::Kind::File) continue;
    has_files = true;
    if (names.admits(short_name(file.path))) paths.push_back(file.path);
  }
}

void AfterSending::declare(Options& options) {
  options.choice("aftersftpput", action,
                 {{"nothing", Action::Nothing}, {"delete", Action::Delete}, {"move", Action::Move}},
                 "What is done with a file once it is sent.");
  bool removes = false;
  options.add("remove", removes, "The older way to ask for delete.");
  if (removes && action == Action::Nothing) action = Action::Delete;
  options.add("createdestinationfolder", creates_folder, "Whether to create the folder that files move to.");
  options.add("addFilenameResut", adds_to_result, "Whether a file that stays is added to the result.");
}

std::string AfterSending::prepare_folder(const std::string& name, Context& context) const {
  if (action != Action::Move) return {};
  if (name.empty()) fail(ErrorKind::Data, "the folder to move the file to has no name");
  std::string folder = context.files().resolve(name);
  require_folder(folder, creates_folder, context);
  return folder;
}

bool AfterSending::apply(const std::string& path, const std::string& folder, Context& context) const {
  if (action == Action::Delete) context.files().remove(path);
  if (action == Action::Move) context.files().move(path, child_path(folder, short_name(path)));
  return action == Action::Nothing && adds_to_result;
}

}
