#include <algorithm>
#include <map>

#include "samovar/sdk/convert.h"
#include "samovar/sdk/number_mask.h"
#include "samovar/sdk/step.h"
#include "writing.h"

namespace samovar::xml {
namespace {

struct AddedField {
  WrittenField field;
  std::string null_text;
  bool is_attribute = false;
  std::string parent;

  void declare(Options& options) {
    field.declare(options, true);
    options.add("nullif", null_text, "What to write for null.", "OUTPUT_NULL_STRING");
    options.add("attribute", is_attribute, "Whether the field is an attribute.", "OUTPUT_ATTRIBUTE");
    options.add("attributeParentName", parent, "The earlier element that has the attribute, if not the root.",
                "OUTPUT_ATTRIBUTE_PARENT_NAME");
  }
};

struct AddXmlSettings {
  std::string output_field;
  std::string root;
  std::string encoding = "UTF-8";
  bool omits_declaration = false;
  bool omits_nulls = false;
  std::vector<AddedField> fields;

  void declare(Options& options) {
    options.add("valueName", output_field, "The field for the XML.", "VALUE_NAME");
    options.add("xml_repeat_element", root, "The root element. A field of that name is its text.", "ROOT_NODE");
    options.add("encoding", encoding, "The encoding that the XML declares and keeps to.", "ENCODING");
    options.add("file/omitXMLheader", omits_declaration, "Whether the declaration is left out.", "OMIT_XML_HEADER");
    options.add("file/omitNullValues", omits_nulls, "Whether null fields are left out.", "OMIT_NULL_VALUES");
    options.list("fields/field", fields, "The fields to put in the XML.");
  }
};

class AddXml final : public WithSettings<AddXmlSettings, BatchStep> {
 public:
  static constexpr StepTraits traits{.title = "Add XML", .summary = "Adds a field with XML made from other fields."};

  AddXml(const Settings& settings, StepContext& context)
      : WithSettings(settings, context),
        escaper_(Style::Tree, settings.encoding),
        opening_((settings.omits_declaration ? "<" : declaration(settings.encoding) + "<") +
                 valid_name(settings.root)) {}

  std::optional<RowMeta> bind(Binding& binding) override {
    RowMeta fields = binding.input();
    for (const AddedField& added : settings().fields) {
      const std::size_t index = fields.index_of(added.field.meta.name);
      ValueMeta format = fields[index];
      if (is_temporal(format.type) && !added.field.meta.mask.empty()) format.mask = added.field.meta.mask;
      Part part{added, index, added.field.xml_name(), Formatter(format, conventions())};
      if (is_numeric(format.type)) part.number_mask.emplace(added.field.meta, conventions());
      (added.is_attribute ? attributes_ : elements_).push_back(std::move(part));
    }
    for (std::size_t place = 0; place < attributes_.size(); ++place) by_name_.emplace(attributes_[place].name, place);
    fields.add({settings().output_field});
    return fields;
  }

  Batch transform(const Batch& input, RowErrors& errors) override {
    for (auto* parts : {&elements_, &attributes_}) {
      for (Part& part : *parts) {
        const Column& values = input.column(part.index);
        part.texts = part.number_mask ? part.number_mask->format(values) : part.formatter.format(values);
      }
    }
    ColumnBuilder documents(Type::String);
    for (row_ = 0; row_ < input.rows(); ++row_) {
      try {
        write_row();
      } catch (const Error& error) {
        errors.add(row_, settings().output_field, error.cause());
      }
      documents.append_text(text_);
    }
    return input.extended(output_layout(), {documents.finish()});
  }

 private:
  struct Part {
    const AddedField& added;
    std::size_t index;
    std::string name;
    Formatter formatter;
    std::optional<NumberMask> number_mask{};
    Column texts{};
    const Part* owner = nullptr;  ///< Of an attribute in the row at hand; null for the root.
  };

  /// Empty if the field is left out.
  std::optional<std::string_view> value_of(const Part& part) const {
    const std::string_view text = part.texts.cells<Text>()[row_].view();
    if (!part.texts.is_null(row_) && (!text.empty() || !conventions().empty_is_null)) return text;
    return settings().omits_nulls ? std::nullopt : std::optional<std::string_view>(part.added.null_text);
  }

  void write_row() {
    for (Part& attribute : attributes_) {
      const auto owner = std::find_if(elements_.begin(), elements_.end(), [&](const Part& element) {
        return element.name == attribute.added.parent && &element.added < &attribute.added &&
               element.name != settings().root && value_of(element);
      });
      attribute.owner = owner != elements_.end() ? &*owner : nullptr;
    }
    text_ = opening_;
    const std::size_t root_content = end_start_tag(nullptr);
    for (const Part& element : elements_) {
      const auto value = value_of(element);
      if (!value) continue;
      const bool is_tagged = element.name != settings().root;
      if (is_tagged) (text_ += '<') += element.name;
      const std::size_t content = is_tagged ? end_start_tag(&element) : 0;
      escaper_.append_text(text_, *value, element.added.field.meta.name);
      if (is_tagged) end_element(element.name, content);
    }
    end_element(settings().root, root_content);
  }

  /// Of attributes with one name, the last wins. Returns where the content starts.
  std::size_t end_start_tag(const Part* element) {
    std::string_view last_name;
    std::size_t last_start = 0;
    for (const auto& entry : by_name_) {
      const Part& attribute = attributes_[entry.second];
      const auto value = attribute.owner == element ? value_of(attribute) : std::nullopt;
      if (!value) continue;
      if (std::exchange(last_name, attribute.name) == attribute.name) text_.resize(last_start);
      last_start = text_.size();
      escaper_.append_attribute(text_, attribute.name, *value, attribute.added.field.meta.name);
    }
    return (text_ += '>').size();
  }

  void end_element(const std::string& name, std::size_t content) {
    text_.size() == content ? text_.insert(content - 1, "/") : text_.append("</").append(name) += '>';
  }

  Escaper escaper_;
  std::string opening_;
  std::vector<Part> elements_;
  std::vector<Part> attributes_;
  std::multimap<std::string, std::size_t> by_name_;
  std::size_t row_ = 0;
  std::string text_;
};

}

SAMOVAR_STEP("AddXML", AddXml);

}
