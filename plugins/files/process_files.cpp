#include "file_steps.h"

namespace samovar {
namespace {

enum class Operation { Copy, Move, Delete };

struct ProcessFilesSettings {
  Operation operation = Operation::Copy;
  std::string source_field;
  std::string target_field;
  bool overwrites = false;
  bool creates_folder = false;
  bool simulates = false;
  bool adds_to_result = false;

  void declare(Options& options) {
    options.choice("operation_type", operation,
                   {{"copy", Operation::Copy}, {"move", Operation::Move}, {"delete", Operation::Delete}},
                   "What is done with each file.");
    options.add("sourcefilenamefield", source_field, "The field that names the file.");
    options.add("targetfilenamefield", target_field, "The field that names the target file.");
    options.add("overwritetargetfile", overwrites, "Whether an existing target is replaced; if not, nothing is done.");
    options.add("createparentfolder", creates_folder, "Whether the target's missing folders are made.");
    options.add("simulate", simulates, "Whether the names are only checked, and missing folders made.");
    options.add("addresultfilenames", adds_to_result, "Whether the copies are added to the result.");
  }
};

class ProcessFiles final : public WithSettings<ProcessFilesSettings, RowActionStep> {
 public:
  static constexpr StepTraits traits{.title = "Process files",
                                     .summary = "Copies, moves or deletes the file that each row names.",
                                     .error_code = "ProcessFiles001",
                                     .writes = true};
  using WithSettings::WithSettings;

  std::optional<RowMeta> bind(Binding& binding) override {
    source_ = {binding.input(), settings().source_field, conventions()};
    if (settings().operation != Operation::Delete) target_ = {binding.input(), settings().target_field, conventions()};
    return binding.input();
  }

 private:
  bool act(Row& row) override {
    const Files& files = context().files();
    const std::string source = source_.existing_file(row, files).path;
    if (settings().operation == Operation::Delete) {
      if (!settings().simulates) files.remove(source);
      return true;
    }
    const FileInfo target = target_.file(row, files);
    if (target.is_folder()) fail(ErrorKind::Io, "the target {} is a folder, not a file", target.path);
    const std::string folder = parent_folder(target.path);
    if (!settings().creates_folder && !files.info(folder).exists()) {
      fail(ErrorKind::Io, "the target's folder {} does not exist", folder);
    }
    files.create_folders(folder);  // Kettle does that in a simulation too.
    if (target.exists() && !settings().overwrites) {
      context().log().print(LogLevel::Detailed, "{} exists and stays as it is", target.path);
    } else if (!settings().simulates) {
      settings().operation == Operation::Copy ? files.copy(source, target.path) : files.move(source, target.path);
    }
    // Kettle leaves a moved file out of the result, and a job may go on to delete the result's files.
    if (settings().adds_to_result && files.info(source).exists()) {
      add_result_file(context(), target.path, "File was written by a process files step");
    }
    return true;
  }

  RowText source_;
  RowText target_;
};

}

SAMOVAR_STEP("ProcessFiles", ProcessFiles);

}
