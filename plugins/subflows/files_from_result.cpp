#include "file_types.h"
#include "samovar/execution.h"
#include "samovar/sdk/files.h"
#include "samovar/sdk/step.h"

namespace samovar::subflows {
namespace {

Value text_or_null(const std::string& text) { return text.empty() ? Value() : Value(text); }

class FilesFromResult final : public WithSettings<NoSettings> {
 public:
  using WithSettings::WithSettings;
  static constexpr StepTraits traits{
      .title = "Get files from result",
      .summary = "Writes a row for each file that earlier job entries left in the result."};

  std::optional<RowMeta> bind(Binding& /*binding*/) override {
    RowMeta fields;
    for (const char* name : {"type", "filename", "path", "parentorigin", "origin", "comment"})
      fields.add({.name = name});
    fields.add({.name = "timestamp", .type = Type::Date});
    return fields;
  }

  void run(Streams& streams) override {
    for (const ResultFile& file : context().execution().previous_result().files) {
      std::string_view type = file.type;
      for (const auto& [code, shown] : file_types) type = code == file.type ? shown : type;
      streams.put_row({type, short_name(file.path), file_address(file.path), text_or_null(file.origin_parent),
                       text_or_null(file.origin), text_or_null(file.comment), Value::of_date(file.timestamp)});
    }
  }
};

}

SAMOVAR_STEP("FilesFromResult", FilesFromResult);

}
