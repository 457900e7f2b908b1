#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "samovar/sdk/file_selection.h"
#include "verdicts.h"

namespace samovar {
namespace {

struct CreateFileSettings {
  VarText file;
  bool must_be_new = false;
  bool adds_to_result = false;

  void declare(Options& options) {
    options.add("filename", file, "The file.");
    options.add("fail_if_file_exists", must_be_new, "Whether the entry is false if the file exists.");
    options.add("add_filename_result", adds_to_result, "Whether the file joins the result files.");
  }
};

class CreateFile : public JobEntry<CreateFileSettings> {
 public:
  static constexpr EntryTraits traits{
      .title = "Create file", .summary = "Creates an empty file and its folders. An existing file is left as it is."};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    const std::string path = path_of(settings().file, context());
    result.success = true;
    if (!create(path) && settings().must_be_new) decline(result, context(), path + " exists already");
    if (settings().adds_to_result) context().add_result_file(result, {.path = path});
  }

 private:
  /// Jobs use such a file as a lock, so of two that race only one may succeed.
  bool create(const std::string& path) const {
    if (context().files().info(path).exists()) return false;
    context().files().create_folders(parent_folder(path));
    const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0 && errno != EEXIST) fail_with_errno("cannot create " + path);
    if (file >= 0) close(file);
    return file >= 0;
  }
};

}
}

SAMOVAR_ENTRY("CREATE_FILE", samovar::CreateFile);
