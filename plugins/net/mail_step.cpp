#include <unordered_map>

#include "mail_client.h"
#include "mail_settings.h"
#include "samovar/sdk/file_selection.h"
#include "samovar/sdk/row_action.h"
#include "samovar/sdk/secrets.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

struct MailStepSettings : MailSettings {
  bool attaches_field = false;
  VarText content_field;
  VarText content_name_field;
  VarText source;
  VarText wildcard;
  bool has_source_field = false;
  VarText source_field;
  VarText wildcard_field;
  Subfolders subfolders;
  bool has_zip_name_field = false;
  VarText zip_name_field;
  VarText zip_threshold;

  void declare(Options& options) {
    MailSettings::declare(options, "The field with");
    options.add("attachContentFromField", attaches_field, "Whether a field's content is attached, and no files.");
    options.add("attachContentField", content_field, "That field.");
    options.add("attachContentFileNameField", content_name_field, "The field with the attachment's name.");
    options.add("sourcefilefoldername", source, "A file to attach, or a folder of them.");
    options.add("sourcewildcard", wildcard, "A regular expression for the names in that folder.");
    options.add("isFilenameDynamic", has_source_field, "Whether fields give those two.");
    options.add("dynamicFieldname", source_field, "The field with the file or folder.");
    options.add("dynamicWildcard", wildcard_field, "The field with the regular expression.");
    subfolders.declare(options);
    options.add("zipFilenameDynamic", has_zip_name_field, "Whether a field gives the archive's name.");
    options.add("dynamicZipFilename", zip_name_field, "That field.");
    options.add("zip_limit_size", zip_threshold, "How many MiB the files may have without being zipped.");
  }
};

class MailStep final : public WithSettings<MailStepSettings, RowActionStep> {
 public:
  static constexpr StepTraits traits{
      .title = "Mail", .summary = "Sends a message for each row.", .error_code = "MAIL001", .writes = true};
  using WithSettings::WithSettings;

  void open() override { client_ = std::make_unique<MailClient>(&context()); }

  std::optional<RowMeta> bind(Binding& binding) override {
    const RowMeta& input = binding.input();
    const auto bind_fields = [&](const std::vector<const VarText*>& options) {
      for (const VarText* option : options) {
        const std::string name = reveal_password(context().expand(*option));  // Spoon obfuscates the password field's
        if (option == &settings().password && !input.find(name)) {
          fail(ErrorKind::Invalid, "the password option does not name an input field");
        }
        if (!name.empty()) fields_.try_emplace(option, input, name, conventions());
      }
    };
    bind_fields(settings().read_options());
    if (settings().attaches_field) {
      bind_fields({&settings().content_field, &settings().content_name_field});
      return input;
    }
    if (settings().has_source_field) bind_fields({&settings().source_field, &settings().wildcard_field});
    if (settings().has_zip_name_field) bind_fields({&settings().zip_name_field});
    if (settings().zips && !settings().has_zip_name_field && settings().zip_name.empty()) {
      fail(ErrorKind::Invalid, "the zip archive has no name");
    }
    return input;
  }

 private:
  bool act(Row& row) override {
    const MailSettings::Reader read = [&](const VarText& option) {
      const auto found = fields_.find(&option);
      return found == fields_.end() ? "" : found->second.bytes(row);
    };
    MailMessage message = settings().message(read);
    MailSettings::add_text(message, settings().date_text(context()) + settings().contact_text(read));
    if (settings().attaches_field) {
      message.attachments.push_back({read(settings().content_name_field),
                                     [bytes = read(settings().content_field)] { return memory_source(bytes); }});
    } else {
      attach_chosen_files(message, read);
    }
    settings().attach_images(message, false, context());
    client_->send(settings().server(read, context()), message);
    return true;
  }

  void attach_chosen_files(MailMessage& message, const MailSettings::Reader& read) {
    const bool from_fields = settings().has_source_field;
    const std::string name = from_fields ? read(settings().source_field) : context().expand(settings().source);
    if (name.empty()) return;
    const FileInfo source = context().files().info(context().files().resolve(name));
    if (!source.exists()) context().log().print(LogLevel::Error, "{} is missing, and is not attached", source.path);
    const Wildcard wildcard(from_fields ? read(settings().wildcard_field) : context().expand(settings().wildcard));
    const std::vector<FileInfo> files = select_files(source, wildcard, settings().subfolders.to_read(), context());
    double mebibytes = 0;
    for (const FileInfo& file : files) mebibytes += static_cast<double>(file.size) / (1 << 20);
    const double threshold = parse_double(context().expand(settings().zip_threshold)).value_or(0);
    std::string zip_name;
    if (settings().zips && (threshold <= 0 || mebibytes > threshold)) {
      zip_name =
          settings().has_zip_name_field ? read(settings().zip_name_field) : context().expand(settings().zip_name);
    }
    attach_files(message, files, zip_name, context());
  }

  std::unordered_map<const VarText*, RowText> fields_;
  std::unique_ptr<MailClient> client_;
};

}

SAMOVAR_STEP("Mail", MailStep);

}
