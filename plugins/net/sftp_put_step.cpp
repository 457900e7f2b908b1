#include "local_files.h"
#include "samovar/sdk/file_list.h"
#include "samovar/sdk/row_action.h"
#include "sftp.h"

namespace samovar {
namespace {

struct SftpPutStepSettings {
  SftpSettings server;
  VarText source_field;
  bool sends_content = false;
  VarText name_field;
  VarText folder_field;
  bool creates_folder = false;
  AfterSending afterwards;
  VarText move_folder_field;

  void declare(Options& options) {
    server.declare(options);
    options.add("sourceFileFieldName", source_field, "The field that names the file to send.");
    options.add("inputIsStream", sends_content, "Whether that field holds the content itself.");
    options.add("remoteFilenameFieldName", name_field, "The field that names such content; a file keeps its name.");
    options.add("remoteDirectoryFieldName", folder_field, "The field with the folder on the server.");
    options.add("createRemoteFolder", creates_folder, "Whether to create that folder.");
    afterwards.declare(options);
    options.add("destinationfolderFieldName", move_folder_field,
                "The field with the local folder that a file moves to.");
  }
};

class SftpPutStep final : public WithSettings<SftpPutStepSettings, RowActionStep> {
 public:
  static constexpr StepTraits traits{.title = "SFTP put",
                                     .summary = "Uploads a file, or a field's content, for each row.",
                                     .error_code = "SFTPPUT001",
                                     .writes = true};
  using WithSettings::WithSettings;

  std::optional<RowMeta> bind(Binding& binding) override {
    const auto field = [&](const VarText& name) {
      return RowText(binding.input(), context().expand(name), conventions());
    };
    source_ = field(settings().source_field);
    folder_ = field(settings().folder_field);
    if (settings().sends_content) name_ = field(settings().name_field);
    if (settings().afterwards.action == AfterSending::Action::Move) move_folder_ = field(settings().move_folder_field);
    return binding.input();
  }

 private:
  /// A server that cannot be logged in to fails the run: it is no fault of the row.
  void before_first_row() override {
    server_ = std::make_unique<Sftp>(settings().server, context());
    server_->log_in();
  }

  bool act(Row& row) override {
    if (settings().sends_content) {
      std::string content = source_.bytes(row);
      if (content.empty()) fail(ErrorKind::Data, "the field {} is empty", quote(settings().source_field.raw));
      server_->upload(memory_source(std::move(content)), folder_(row), name_(row), settings().creates_folder);
      return true;
    }
    const std::string path = source_.existing_file(row, context().files()).path;
    const std::string move_folder = settings().afterwards.prepare_folder(move_folder_(row), context());
    server_->upload(context().files().read(path), folder_(row), std::string(short_name(path)),
                    settings().creates_folder);
    if (settings().afterwards.apply(path, move_folder, context()))
      add_result_file(context(), path, "File was sent by SFTP");
    return true;
  }

  RowText source_;
  RowText folder_;
  RowText name_;
  RowText move_folder_;
  std::unique_ptr<Sftp> server_;
};

}

SAMOVAR_STEP("SFTPPut", SftpPutStep);

}
