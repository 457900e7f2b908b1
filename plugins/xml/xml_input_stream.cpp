#include <array>

#include "event_reader.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/file_list.h"
#include "samovar/sdk/step.h"
#include "samovar/sdk/strings.h"
#include "samovar/sdk/trim.h"

namespace samovar::xml {
namespace {

enum class Fact {
  File,
  Number,
  TypeNumber,
  TypeName,
  Line,
  Column,
  Id,
  ParentId,
  Level,
  Path,
  ParentPath,
  Name,
  Value
};

struct FactOption {
  std::string_view tag;  ///< Follows "include" in the flag's tag.
  std::string_view name;
  std::string_view meaning;
  int length = 0;  ///< 0 for an Integer, and -1 for the step's length.
};

constexpr std::array<FactOption, 13> fact_options{{
    {"FilenameField", "xml_filename", "the file's name", 256},
    {"RowNumberField", "xml_row_number", "the event's number in its document"},
    {"DataTypeNumericField", "xml_data_type_numeric", "the number of the event's type"},
    {"DataTypeDescriptionField", "xml_data_type_description", "the name of the event's type", 25},
    {"XmlLocationLineField", "xml_location_line", "the line"},
    {"XmlLocationColumnField", "xml_location_column", "the column"},
    {"XmlElementIDField", "xml_element_id", "the element's number"},
    {"XmlParentElementIDField", "xml_parent_element_id", "the number of the element's parent"},
    {"XmlElementLevelField", "xml_element_level", "the element's depth"},
    {"XmlPathField", "xml_path", "the element's path", 1024},
    {"XmlParentPathField", "xml_parent_path", "the path of the element's parent", 1024},
    {"XmlDataNameField", "xml_data_name", "the name of the element or attribute", -1},
    {"XmlDataValueField", "xml_data_value", "the text or the attribute's value", -1},
}};

constexpr std::array<std::string_view, 14> type_names{"",      "START_ELEMENT",  "END_ELEMENT",  "", "CHARACTERS", "",
                                                      "",      "START_DOCUMENT", "END_DOCUMENT", "", "ATTRIBUTE",  "",
                                                      "CDATA", "NAMESPACE"};

struct XmlInputStreamSettings {
  VarText file;
  bool is_in_field = false;
  std::string field;
  bool adds_to_result = false;
  VarText skipped;
  VarText limit;
  VarText text_length;
  VarText encoding{"UTF-8"};
  bool keeps_prefixes = false;
  bool trims = false;
  std::array<bool, fact_options.size()> wants{};
  std::array<VarText, fact_options.size()> names{};

  void declare(Options& options) {
    options.add("filename", file, "The file, or an incoming field that names files.");
    options.add("sourceFromInput", is_in_field, "Whether an incoming field holds the XML itself.");
    options.add("sourceFieldName", field, "That field.");
    options.add("addResultFile", adds_to_result, "Whether the files are added to the result.");
    options.add("nrRowsToSkip", skipped, "How many events of each document give no row.");
    options.add("rowLimit", limit, "The number of the event at which to stop, or 0.");
    options.add("defaultStringLen", text_length, "The length of the fields for names and values.");
    options.add("encoding", encoding, "The encoding of the files, whatever they declare.");
    options.add("enableNamespaces", keeps_prefixes, "Whether names keep their prefixes and declarations give rows.");
    options.add("enableTrim", trims, "Whether texts are trimmed, and blank ones left out.");
    for (std::size_t index = 0; index < fact_options.size(); ++index) {
      const FactOption& fact = fact_options[index];
      options.add(fmt::format("include{}", fact.tag), wants[index], fmt::format("Whether rows get {}.", fact.meaning));
      names[index].raw = fact.name;
      options.add(lower_ascii(fact.tag.substr(0, 1)).append(fact.tag.substr(1)), names[index],
                  fmt::format("The field for {}.", fact.meaning));
    }
  }
};

class XmlInputStream final : public WithSettings<XmlInputStreamSettings> {
 public:
  static constexpr StepTraits traits{.title = "XML input stream (StAX)",
                                     .summary = "Gives a row for each tag, attribute and text of XML of any size."};

  XmlInputStream(const Settings& settings, StepContext& context)
      : WithSettings(settings, context),
        file_(context.expand(settings.file)),
        charset_(context.expand(settings.encoding), conventions()),
        skipped_(parse_integer(context.expand(settings.skipped)).value_or(0)),
        limit_(parse_integer(context.expand(settings.limit)).value_or(0)),
        reader_(settings.keeps_prefixes, [this](const Event& event) { take(event); }) {
    if (file_.empty() && !settings.is_in_field) fail(ErrorKind::Invalid, "the file has no name");
  }

  std::optional<RowMeta> bind(Binding& binding) override {
    RowMeta output = binding.input();
    source_ = settings().is_in_field ? output.index_of(settings().field) : output.find(file_);
    const auto length = static_cast<int>(parse_integer(context().expand(settings().text_length)).value_or(1024));
    for (std::size_t index = 0; index < fact_options.size(); ++index) {
      if (!settings().wants[index]) continue;
      ValueMeta field{context().expand(settings().names[index]), Type::String, fact_options[index].length};
      if (field.length == 0) field = {field.name, Type::Integer, 10, -1, default_mask(Type::Integer, conventions())};
      if (field.length < 0) field.length = length;
      facts_.emplace_back(static_cast<Fact>(index), ColumnBuilder(field.type));
      output.add(std::move(field));
    }
    return output;
  }

  void run(Streams& streams) override {
    streams_ = &streams;
    incoming_.assign(streams.layout()->size(), Value());
    try {
      if (!source_) {
        // Rows that name no file only delay the reading.
        streams.take();
        read(file_);
      }
      while (const auto batch = source_ ? streams.take() : std::nullopt) {
        const Formatter formatter(batch->fields()[*source_], conventions());
        for (std::size_t row = 0; row < batch->rows(); ++row) {
          incoming_ = batch->row(row);
          read(formatter.format(incoming_[*source_]));
        }
      }
    } catch (const LimitReached&) {
      flush();
    } catch (const Error&) {
      flush();
      throw;
    }
  }

 private:
  struct LimitReached {};

  void read(const std::string& text_or_name) {
    number_ = 0;
    if (settings().is_in_field) {
      reader_.read(Source::of_text(text_or_name));
    } else {
      file_ = text_or_name;
      const std::string path = context().files().resolve(file_);
      if (settings().adds_to_result) add_result_file(context(), path, "File was read by an XML input stream step");
      reader_.read(Source::of_file(path, context(), charset_));
    }
    flush();
  }

  void take(Event event) {
    ++events_;
    if (event.type == EventType::Characters || event.type == EventType::Cdata) {
      if (settings().trims) event.value = trim_text(*event.value, Trim::Both);
      if (event.value->empty() || !settings().wants.back()) return;
    }
    // Kettle looks at the limit only after the last event of a start tag, or after a text (xml-stream-options).
    const bool continues_tag = event.type == EventType::Attribute || event.type == EventType::Namespace;
    if (is_past_limit_ && !continues_tag) throw LimitReached();
    if (++number_ > skipped_) {
      for (auto& [fact, column] : facts_) append(fact, event, column);
      if (++rows_ >= context().batch_rows() || (bytes_ += event.value.value_or("").size()) > 1 << 20) flush();
    }
    is_past_limit_ = limit_ > 0 && number_ >= limit_ && event.type != EventType::EndElement;
  }

  void append(Fact fact, const Event& event, ColumnBuilder& column) const {
    const auto number = [&](auto value) { column.append_cell(static_cast<std::int64_t>(value)); };
    const auto text = [&](std::optional<std::string_view> value) {
      value ? column.append_text(*value) : column.append_null();
    };
    const Level* parent = event.levels.size() > 1 ? &event.levels.back() - 1 : nullptr;
    switch (fact) {
      case Fact::File: return text(file_);
      case Fact::Number: return number(number_);
      case Fact::TypeNumber: return number(event.type);
      case Fact::TypeName: return text(type_names[static_cast<std::size_t>(event.type)]);
      case Fact::Line: return number(event.place.line);
      case Fact::Column: return number(event.place.column);
      case Fact::Id: return number(event.levels.back().id);
      case Fact::ParentId: return parent != nullptr ? number(parent->id) : column.append_null();
      case Fact::Level: return number(event.levels.size() - 1);
      case Fact::Path: return text(event.levels.back().path);
      case Fact::ParentPath: return parent != nullptr ? text(parent->path) : column.append_null();
      case Fact::Name: return text(event.name);
      case Fact::Value: return text(event.value);
    }
  }

  void flush() {
    context().count(Counter::Input, std::exchange(events_, 0));
    if (rows_ == 0) return;
    std::vector<Column> columns;
    for (const Value& value : incoming_) {
      columns.push_back(Column::constant((*output_layout())[columns.size()].type, value, rows_));
    }
    for (auto& fact : facts_) columns.push_back(fact.second.finish());
    bytes_ = 0;
    streams_->put(Batch(output_layout(), std::move(columns), std::exchange(rows_, 0)));
  }

  std::string file_;
  Charset charset_;
  std::int64_t skipped_;
  std::int64_t limit_;
  EventReader reader_;
  std::optional<std::size_t> source_;
  std::vector<std::pair<Fact, ColumnBuilder>> facts_;
  Streams* streams_ = nullptr;
  Row incoming_;
  std::int64_t number_ = 0;
  std::int64_t events_ = 0;
  std::size_t rows_ = 0;
  std::size_t bytes_ = 0;
  bool is_past_limit_ = false;
};

}

SAMOVAR_STEP("XMLInputStream", XmlInputStream);

}
