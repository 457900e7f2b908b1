#include "cube_format.h"
#include "samovar/sdk/compression.h"
#include "samovar/sdk/file_list.h"
#include "samovar/sdk/step.h"

namespace samovar {
namespace {

struct CubeOutputSettings {
  VarText name;
  bool opens_late = false;
  bool adds_to_result = false;

  void declare(Options& options) {
    options.add("file/name", name, "The cube file.");
    options.add("file/do_not_open_newfile_init", opens_late, "Whether no file is made until there is a row.");
    options.add("file/add_to_result_filenames", adds_to_result, "Whether the file is added to the result.");
  }
};

class CubeOutput final : public WithSettings<CubeOutputSettings> {
 public:
  static constexpr StepTraits traits{.title = "Serialize to file",
                                     .summary = "Writes fields and rows to a compressed file in Kettle's own format.",
                                     .writes = true};

  CubeOutput(const Settings& settings, StepContext& context)
      : WithSettings(settings, context), path_(context.files().resolve(context.expand(settings.name))) {}

  void open() override {
    if (!settings().opens_late) create();
  }

  std::optional<RowMeta> bind(Binding& binding) override {
    header_ = cube_header(binding.input(), conventions());
    return binding.input();
  }

  void run(Streams& streams) override {
    while (const auto batch = streams.take()) {
      if (!sink_) create();
      sink_->write(std::exchange(header_, {}));
      sink_->write(cube_rows(*batch));
      context().count(Counter::Output, static_cast<std::int64_t>(batch->rows()));
      streams.put(*batch);
    }
  }

  void close() override {
    if (!sink_) return;
    sink_->write(header_);
    sink_->finish();
  }

 private:
  void create() {
    sink_ = gzipping(context().files().write(path_, {.create_folders = true}), context().pool());
    if (settings().adds_to_result)
      add_result_file(context(), path_, "This file was created with a cube file output step");
  }

  std::string path_;
  std::string header_;  ///< Until it is written.
  std::unique_ptr<ByteSink> sink_;
};

}

SAMOVAR_STEP("CubeOutput", CubeOutput);

}
