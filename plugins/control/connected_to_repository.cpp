#include "samovar/execution.h"
#include "samovar/repository.h"
#include "samovar/sdk/entry.h"
#include "samovar/sdk/files.h"

namespace samovar {
namespace {

struct RepositorySettings {
  bool checks_name = false;
  VarText name;
  bool checks_user = false;
  VarText user;

  void declare(Options& options) {
    options.add("isspecificrep", checks_name, "Whether it must be a certain repository.");
    options.add("repname", name, "That repository's name in repositories.xml.");
    options.add("isspecificuser", checks_user, "Whether a user must be named.");
    options.add("username", user, "Any name passes, since a file repository has no users.");
  }
};

class ConnectedToRepository : public JobEntry<RepositorySettings> {
 public:
  static constexpr EntryTraits traits{.title = "Check if connected to repository",
                                      .summary = "Is true if the job was found through a file repository."};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    const std::string& root = context().execution().flow().source.repository_root;
    if (root.empty()) fail(ErrorKind::Failure, "the job does not run from a repository");
    if (settings().checks_name) require_name(root, context().expand(settings().name));
    if (settings().checks_user && settings().user.empty()) fail(ErrorKind::Invalid, "no user is named");
    result.success = true;
    result.counters.errors = 0;
  }

 private:
  void require_name(const std::string& root, const std::string& name) const {
    for (const RepositoryInfo& info : list_repositories(context().variables())) {
      if (info.name == name && context().files().resolve(info.base_directory) == root) return;
    }
    fail(ErrorKind::Failure, "the job runs from {}, which is not the repository {}", root, quote(name));
  }
};

}
}

SAMOVAR_ENTRY("CONNECTED_TO_REPOSITORY", samovar::ConnectedToRepository);
