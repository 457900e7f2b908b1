#include "ini.h"
#include "samovar/sdk/encoding.h"
#include "samovar/sdk/strings.h"
#include "text_values.h"

namespace samovar {
namespace {

enum class Part { Key, Value };

struct PropertyField {
  ReadField field;
  Part part = Part::Key;

  void declare(Options& options) {
    field.declare(options);
    options.choice("column", part, {{"key", Part::Key}, {"value", Part::Value}}, "What the field takes from an entry.");
  }
};

struct PropertyInputSettings {
  FileReadingOptions reading;
  std::vector<PropertyField> fields;
  std::string file_type;
  VarText section;
  ExtraField section_field;
  bool restarts_numbers = false;
  bool expands_values = false;
  bool adds_to_result = true;

  void declare(Options& options) {
    reading.declare(options, "filefield", "filename_Field");
    options.list("fields/field", fields, "The fields to fill.");
    options.add("file_type", file_type, "Either ini, or property: a Java properties file, always in ISO-8859-1.");
    options.add("section", section, "The one section of an INI file to read; all of them if empty.");
    section_field.declare(options, "ini_section", "ini_section_field", "the section's name");
    options.add("resetrownumber", restarts_numbers, "Whether the row numbers start at 0 in each file.");
    options.add("resolvevaluevariable", expands_values, "Whether variables in the values are expanded.");
    options.add("isaddresult", adds_to_result, "Whether the files are added to the result.");
  }
  bool is_ini() const { return equals_ignoring_case(file_type, "ini") || equals_ignoring_case(file_type, "ini file"); }
};

class PropertyInput final : public WithSettings<PropertyInputSettings> {
 public:
  static constexpr StepTraits traits{.title = "Property input",
                                     .summary = "Gives a row for each entry of properties or INI files.",
                                     .error_code = "PropertyInput001"};

  PropertyInput(const Settings& settings, StepContext& context)
      : WithSettings(settings, context), files_(settings.reading.files, context) {}

  std::optional<RowMeta> bind(Binding& binding) override {
    RowMeta output = files_.bind(binding);
    rejected_layout_ = make_layout(output);
    binding.set_rejected_layout(rejected_layout_);
    for (const PropertyField& wanted : settings().fields) {
      ValueMeta field = values_.emplace_back(wanted.field, Type::String, context()).meta();
      field.trim = Trim::None;
      output.add(std::move(field));
    }
    settings().reading.add_name_and_number(output, 500, context());
    if (settings().section_field) output.add({context().expand(settings().section_field.name), Type::String, 500});
    settings().reading.file_fields.add_to(output, context(), Type::Integer);
    return output;
  }

  void run(Streams& streams) override {
    files_.list().require_all();
    if (!settings().reading.files.is_in_field && files_.list().files.empty()) fail(ErrorKind::Io, "no file was found");
    files_.visit(streams, [&](const Row& row, const FileInfo& file) {
      if (settings().restarts_numbers) number_ = 0;
      if (settings().adds_to_result) add_result_file(context(), file.path, "File was read by a Property input step");
      for (const IniSection& section : read(file.path)) {
        for (const Property& entry : section.entries) {
          put(row, file, section.name, entry, streams);
          if (!settings().reading.allows_row(number_)) return false;
        }
      }
      return true;
    });
  }

 private:
  static constexpr std::size_t largest_file = std::size_t{256} << 20;

  std::vector<IniSection> read(const std::string& path) const {
    auto source = context().files().read(path);
    if (!settings().is_ini()) return {{"", parse_latin1_properties(source->read_rest(largest_file, path), path)}};
    const Charset charset =
        Charset(context().expand(settings().reading.encoding), conventions()).take_byte_order_mark(source);
    auto sections = parse_ini(charset.decoding(std::move(source), path)->read_rest(largest_file, path), path);
    const std::string wanted = context().expand(settings().section);
    if (wanted.empty()) return sections;
    std::erase_if(sections, [&](const IniSection& section) { return section.name != wanted; });
    if (sections.empty()) fail(ErrorKind::Data, "{} has no section {}", path, quote(wanted));
    return sections;
  }

  void put(const Row& incoming, const FileInfo& file, const std::string& section, const Property& entry,
           Streams& streams) {
    const Variables& variables = context().variables();
    const std::string value = settings().expands_values ? variables.expand(entry.value) : entry.value;
    Row row = incoming;
    try {
      for (std::size_t index = 0; index < values_.size(); ++index) {
        row.push_back(values_[index].next(settings().fields[index].part == Part::Key ? entry.key : value, file.path));
      }
    } catch (const Error& error) {
      if (!context().has_error_hop()) throw;
      BatchBuilder rejected(rejected_layout_);
      rejected.append(incoming);
      streams.reject(rejected.finish(), {0, "", error.cause()});
      return;
    }
    settings().reading.add_name_and_number(row, file, number_++);
    if (settings().section_field) row.emplace_back(variables.expand(section));
    append(row, settings().reading.file_fields.values(file, Type::Integer));
    context().count(Counter::Input, 1);
    streams.put_row(row);
  }

  ChosenFiles files_;
  Layout rejected_layout_;
  std::vector<TextValues> values_;
  std::int64_t number_ = 1;
};

}

SAMOVAR_STEP("PropertyInput", PropertyInput);

}
