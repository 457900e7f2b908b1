#include "file_steps.h"
#include "samovar/sdk/encoding.h"

namespace samovar {
namespace {

struct ChangeFileEncodingSettings {
  std::string source_field;
  std::string target_field;
  VarText source_encoding;
  VarText target_encoding;
  bool creates_folder = false;
  bool adds_source = false;
  bool adds_target = false;

  void declare(Options& options) {
    options.add("filenamefield", source_field, "The field that names the file to read.");
    options.add("targetfilenamefield", target_field, "The field that names the file to write, which may be the same.");
    options.add("sourceencoding", source_encoding, "The encoding to read, if not the default one.");
    options.add("targetencoding", target_encoding, "The encoding to write.");
    options.add("createparentfolder", creates_folder, "Whether the target's missing folders are made.");
    options.add("addsourceresultfilenames", adds_source, "Whether the files read are added to the result.");
    options.add("addtargetresultfilenames", adds_target, "Whether the files written are added to the result.");
  }
};

class ChangeFileEncoding final : public WithSettings<ChangeFileEncodingSettings, RowActionStep> {
 public:
  static constexpr StepTraits traits{.title = "Change file encoding",
                                     .summary = "Rewrites the file that each row names in another encoding.",
                                     .error_code = "ChangeFileEncoding001",
                                     .writes = true};

  ChangeFileEncoding(const Settings& settings, StepContext& context)
      : WithSettings(settings, context),
        from_(context.expand(settings.source_encoding), context.conventions()),
        to_(context.expand(settings.target_encoding), context.conventions()) {}

  std::optional<RowMeta> bind(Binding& binding) override {
    if (context().expand(settings().target_encoding).empty()) fail(ErrorKind::Invalid, "no target encoding is given");
    source_ = {binding.input(), settings().source_field, conventions()};
    target_ = {binding.input(), settings().target_field, conventions()};
    return binding.input();
  }

 private:
  bool act(Row& row) override {
    const Files& files = context().files();
    const std::string source = source_.existing_file(row, files).path;
    const std::string target = target_.file(row, files).path;
    const auto text = from_.decoding(files.read(source), source);
    const auto sink = to_.encoding(files.write(target, {.create_folders = settings().creates_folder}), target);
    copy_bytes(*text, *sink, &context());
    sink->finish();
    if (settings().adds_source) add_result_file(context(), source, "File was read by a change file encoding step");
    if (settings().adds_target) add_result_file(context(), target, "File was written by a change file encoding step");
    return true;
  }
  std::string blamed_field() const override { return settings().source_field; }

  Charset from_;
  Charset to_;
  RowText source_;
  RowText target_;
};

}

SAMOVAR_STEP("ChangeFileEncoding", ChangeFileEncoding);

}
