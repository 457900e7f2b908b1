#include "file_types.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/files.h"
#include "samovar/sdk/flow.h"
#include "samovar/sdk/step.h"
#include "samovar/sdk/strings.h"

namespace samovar::subflows {
namespace {

struct FilesToResultSettings {
  std::string field;
  std::string type = "GENERAL";

  void declare(Options& options) {
    options.add("filename_field", field, "The field that holds the file's name.");
    options.add("file_type", type, "GENERAL, LOG, ERRORLINE, ERROR or WARNING.");
  }
};

class FilesToResult final : public WithSettings<FilesToResultSettings> {
 public:
  using WithSettings::WithSettings;
  static constexpr StepTraits traits{.title = "Set files in result",
                                     .summary = "Adds the file that each row names to the result's files."};

  std::optional<RowMeta> bind(Binding& binding) override {
    field_ = binding.input().index_of(settings().field);
    for (const auto& [code, shown] : file_types) {
      if (equals_ignoring_case(code, settings().type) || equals_ignoring_case(shown, settings().type)) type_ = code;
    }
    return binding.input();
  }

  void run(Streams& streams) override {
    const Formatter formatter((*streams.layout())[field_], conventions());
    while (const std::optional<Batch> batch = streams.take()) {
      const Column names = formatter.format(batch->column(field_));
      for (const Text& name : names.cells<Text>()) {
        if (name.view().empty()) fail(ErrorKind::Data, "the field {} holds no file name", quote(settings().field));
        context().flow().add_result_file({.path = context().files().resolve(name.view()), .type = type_});
      }
      streams.put(*batch);
    }
  }

 private:
  std::size_t field_ = 0;
  std::string type_ = "GENERAL";
};

}

SAMOVAR_STEP("FilesToResult", FilesToResult);

}
