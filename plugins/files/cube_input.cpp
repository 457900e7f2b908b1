#include "cube_format.h"
#include "samovar/sdk/compression.h"
#include "samovar/sdk/file_list.h"
#include "samovar/sdk/step.h"

namespace samovar {
namespace {

struct CubeInputSettings {
  VarText name;
  VarText limit;
  bool adds_to_result = false;

  void declare(Options& options) {
    options.add("file/name", name, "The cube file.");
    options.add("limit", limit, "The most rows to read, or 0 for all.");
    options.add("addfilenameresult", adds_to_result, "Whether the file is added to the result.");
  }
};

class CubeInput final : public WithSettings<CubeInputSettings> {
 public:
  static constexpr StepTraits traits{.title = "De-serialize from file",
                                     .summary = "Reads the fields and rows that Serialize to file wrote."};

  CubeInput(const Settings& settings, StepContext& context)
      : WithSettings(settings, context),
        path_(context.files().resolve(context.expand(settings.name))),
        limit_(context.expand_integer(settings.limit, "the row limit", 0)) {}

  void open() override {
    start_reading();
    if (settings().adds_to_result) add_result_file(context(), path_, "File was read by a Cube Input step");
  }

  std::optional<RowMeta> bind(Binding& /*binding*/) override {
    if (!reader_ && !context().files().info(path_).exists()) return {};
    if (!reader_) start_reading();
    return reader_->fields();
  }

  void run(Streams& streams) override {
    constexpr std::size_t most_batch_bytes = std::size_t{4} << 20;
    BatchBuilder rows(output_layout());
    std::int64_t left = limit_ > 0 ? limit_ : INT64_MAX;
    while (left > 0 && !reader_->at_end()) {
      std::size_t bytes = 0;
      do {
        bytes += reader_->read_row(rows);
      } while (--left > 0 && rows.rows() < context().batch_rows() && bytes < most_batch_bytes && !reader_->at_end());
      context().count(Counter::Input, static_cast<std::int64_t>(rows.rows()));
      if (const auto progress = reader_->progress()) context().set_progress(*progress);
      streams.put(rows.finish());
    }
  }

 private:
  void start_reading() {
    reader_ = std::make_unique<CubeReader>(read_compressed(context().files(), path_, Compression::GZip), path_,
                                           conventions());
  }

  std::string path_;
  std::int64_t limit_;
  std::unique_ptr<CubeReader> reader_;
};

}

SAMOVAR_STEP("CubeInput", CubeInput);

}
