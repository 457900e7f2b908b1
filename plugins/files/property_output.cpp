#include <ctime>
#include <map>

#include "file_steps.h"
#include "samovar/expr/unicode.h"
#include "samovar/sdk/date_mask.h"
#include "samovar/sdk/properties.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

/// As java.util.Properties stores a key, a value or, with no `specials`, a line of comment.
std::string escaped(std::string_view text, std::string_view specials) {
  constexpr std::string_view controls = "\t\n\r\f";
  std::string result;
  for (const char16_t unit : to_utf16(text)) {
    const auto byte = static_cast<char>(unit);
    if (unit < ' ' && controls.find(byte) != std::string_view::npos) {
      result += {'\\', "tnrf"[controls.find(byte)]};
    } else if (unit < ' ' || unit > '~') {
      result += fmt::format("\\u{:04X}", static_cast<unsigned>(unit));
    } else {
      const bool leads = byte == ' ' && result.empty() && !specials.empty();
      result.append(leads || specials.find(byte) != std::string_view::npos ? "\\" : "").append(1, byte);
    }
  }
  return result;
}

struct PropertyOutputSettings {
  std::string key_field;
  std::string value_field;
  VarText comment;
  VarText name;
  OutputNaming naming;
  bool name_in_field = false;
  VarText name_field;
  bool creates_folder = false;
  bool appends = false;
  bool adds_to_result = false;

  void declare(Options& options) {
    options.add("keyfield", key_field, "The field that holds the key; only the first row of each key counts.");
    options.add("valuefield", value_field, "The field that holds the value.");
    options.add("comment", comment, "A comment for the top of the file.");
    options.add("file/name", name, "The file's name, without its extension.");
    naming.declare(options);
    naming.add_partition = false;  // saved, but never used by Kettle
    options.add("fileNameInField", name_in_field, "Whether each row gives the whole name of its file.");
    options.add("fileNameField", name_field, "The field that holds that name.");
    options.add("file/create_parent_folder", creates_folder, "Whether missing folders are made.");
    options.add("file/append", appends, "Whether the file keeps the keys that it has and the rows lack.");
    options.add("file/AddToResult|file/addtoresult", adds_to_result, "Whether the files are added to the result.");
  }
};

class PropertyOutput final : public WithSettings<PropertyOutputSettings, RowActionStep> {
 public:
  static constexpr StepTraits traits{.title = "Properties output",
                                     .summary = "Writes keys and values to Java properties files.",
                                     .error_code = "PROPSOUTPUTO001",
                                     .writes = true};
  using WithSettings::WithSettings;

  std::optional<RowMeta> bind(Binding& binding) override {
    key_ = {binding.input(), settings().key_field, conventions()};
    value_ = {binding.input(), settings().value_field, conventions()};
    if (settings().name_in_field) {
      name_ = {binding.input(), context().expand(settings().name_field), conventions()};
    } else {
      const OutputNamer namer(settings().naming, context());
      path_ = context().files().resolve(namer.stem(context().expand(settings().name)) + namer.extension());
    }
    return binding.input();
  }

  void close() override {
    for (auto& [path, entries] : files_) write(path, entries);
  }

 private:
  using Entries = std::map<std::string, std::string>;
  static constexpr std::size_t largest_file = std::size_t{256} << 20;

  bool act(Row& row) override {
    const std::string path = settings().name_in_field ? name_.file(row, context().files()).path : path_;
    if (!files_[path].emplace(key_(row), value_(row)).second) return false;
    context().count(Counter::Output, 1);
    return true;
  }

  std::string heading() const {
    std::string text;
    const std::string comment = context().expand(settings().comment);
    for (const std::string_view line : split(comment, '\n')) {
      if (!comment.empty()) text += "#" + escaped(strip(line), {}) + "\n";
    }
    const DateMask java_date("EEE MMM dd HH:mm:ss zzz yyyy", conventions(), {}, "en_US");
    return text + "#" + java_date.format(std::int64_t{std::time(nullptr)} * 1000) + "\n";
  }

  void write(const std::string& path, Entries& entries) const {
    const Files& files = context().files();
    if (settings().appends && files.info(path).exists()) {
      for (Property& old : parse_latin1_properties(files.read_all(path, largest_file), path)) {
        entries.emplace(std::move(old.key), std::move(old.value));
      }
    }
    const auto sink = files.write(path, {.create_folders = settings().creates_folder});
    sink->write(heading());
    for (const auto& [key, value] : entries)
      sink->write(escaped(key, "\\=:#! ") + "=" + escaped(value, "\\=:#!") + "\n");
    sink->finish();
    if (settings().adds_to_result)
      add_result_file(context(), path, "This file was created with a properties output step");
  }

  RowText key_;
  RowText value_;
  RowText name_;
  std::string path_;
  std::map<std::string, Entries> files_;
};

}

SAMOVAR_STEP("PropertyOutput", PropertyOutput);

}
