#include "samovar/sdk/encoding.h"
#include "text_values.h"

namespace samovar {
namespace {

enum class Element { Content, Size };

struct LoadedField {
  ReadField field;
  Element element = Element::Content;

  void declare(Options& options) {
    field.declare(options);
    field.repeats = false;  // Kettle repeats here only for a missing value, and there never is one.
    options.choice("element_type", element, {{"content", Element::Content}, {"size", Element::Size}},
                   "What the field takes from the file.");
  }
};

struct LoadFileInputSettings {
  FileReadingOptions reading;
  std::vector<LoadedField> fields;
  bool skips_empty = false;
  bool skips_missing = false;
  bool adds_to_result = false;

  void declare(Options& options) {
    reading.declare(options, "IsInFields", "DynamicFilenameField");
    options.list("fields/field", fields, "The fields to fill.");
    options.add("IsIgnoreEmptyFile", skips_empty, "Whether an empty file gives no row.");
    options.add("IsIgnoreMissingPath", skips_missing, "Whether a missing file gives no row, in place of an error.");
    options.add("addresultfile", adds_to_result, "Whether the files are added to the result.");
  }
};

class LoadFileInput final : public WithSettings<LoadFileInputSettings> {
 public:
  static constexpr StepTraits traits{.title = "Load file content in memory",
                                     .summary = "Gives a row for each file, with all its content as text or bytes."};

  LoadFileInput(const Settings& settings, StepContext& context)
      : WithSettings(settings, context),
        files_(settings.reading.files, context),
        charset_(context.expand(settings.reading.encoding), context.conventions()) {}

  void open() override { files_.list().require_all(); }

  std::optional<RowMeta> bind(Binding& binding) override {
    RowMeta output = files_.bind(binding);
    for (const LoadedField& loaded : settings().fields) {
      values_.emplace_back(loaded.field, loaded.element == Element::Size ? Type::Integer : Type::String, context());
      output.add(values_.back().meta());
    }
    settings().reading.add_name_and_number(output, 250, context());
    settings().reading.file_fields.add_to(output, context(), Type::Integer);
    return output;
  }

  void run(Streams& streams) override {
    std::int64_t number = 1;
    files_.visit(streams, [&](Row row, const FileInfo& file) {
      if (!file.exists() && settings().skips_missing) {
        context().log().print(LogLevel::Basic, "The file {} does not exist", file.path);
        return true;
      }
      const std::string content = context().files().read_all(file.path, largest_file);
      if (content.empty() && settings().skips_empty) return true;
      if (settings().adds_to_result) add_result_file(context(), file.path, "File was read by a LoadFileInput step");
      for (std::size_t index = 0; index < values_.size(); ++index) row.push_back(value_of(index, content, file.path));
      settings().reading.add_name_and_number(row, file, number);
      append(row, settings().reading.file_fields.values(file, Type::Integer));
      context().count(Counter::Input, 1);
      streams.put_row(row);
      return settings().reading.allows_row(++number);
    });
  }

 private:
  static constexpr std::size_t largest_file = std::size_t{1} << 30;

  Value value_of(std::size_t index, const std::string& content, const std::string& path) {
    TextValues& values = values_[index];
    if (settings().fields[index].element == Element::Size) return values.next(std::to_string(content.size()), path);
    if (values.meta().type == Type::Binary) return Value::of_bytes(Type::Binary, content);
    return values.next(charset_.decode(content, path), path);
  }

  ChosenFiles files_;
  Charset charset_;
  std::vector<TextValues> values_;
};

}

SAMOVAR_STEP("LoadFileInput", LoadFileInput);

}
