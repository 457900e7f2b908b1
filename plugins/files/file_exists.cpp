#include "file_steps.h"

namespace samovar {
namespace {

struct FileExistsSettings {
  std::string name_field;
  VarText result_field;
  ExtraField type_field;
  bool adds_to_result = false;

  void declare(Options& options) {
    options.add("filenamefield", name_field, "The field that holds the name.");
    options.add("resultfieldname", result_field, "The new Boolean field.");
    type_field.declare(options, "includefiletype", "filetypefieldname", "what was found, 'file' or 'folder'");
    options.add("addresultfilenames", adds_to_result, "Whether the files that exist are added to the result.");
  }
};

class FileExists final : public WithSettings<FileExistsSettings, RowActionStep> {
 public:
  static constexpr StepTraits traits{.title = "File exists",
                                     .summary = "Tells whether the file or folder that each row names exists.",
                                     .error_code = "FileExistsO01"};

  FileExists(const Settings& settings, StepContext& context) : WithSettings(settings, context) {
    if (settings.result_field.empty()) fail(ErrorKind::Invalid, "the result field has no name");
  }

  std::optional<RowMeta> bind(Binding& binding) override {
    RowMeta output = binding.input();
    name_ = {output, settings().name_field, conventions()};
    output.add({context().expand(settings().result_field), Type::Boolean});
    if (settings().type_field) output.add({context().expand(settings().type_field.name)});
    return output;
  }

 private:
  bool act(Row& row) override {
    const FileInfo file = name_(row).empty() ? FileInfo() : name_.file(row, context().files());
    row.emplace_back(file.exists());
    const Value type = file.is_folder() ? "folder" : "file";
    if (settings().type_field) row.push_back(file.exists() ? type : Value());
    if (settings().adds_to_result && file.kind == FileInfo::Kind::File) {
      add_result_file(context(), file.path, "File was read by a File exists step");
    }
    return true;
  }
  std::string blamed_field() const override { return settings().result_field.raw; }

  RowText name_;
};

}

SAMOVAR_STEP("FileExists", FileExists);

}
