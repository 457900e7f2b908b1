#include "recent.h"
#include "samovar/sdk/row_action.h"
#include "schema.h"

namespace samovar::xml {
namespace {

enum class SchemaSource { File, Field, Document };

struct XsdValidatorSettings {
  std::string xml_field;
  bool field_names_file = false;
  SchemaSource source = SchemaSource::File;
  VarText schema_file;
  std::string schema_field;
  VarText result_field;
  bool result_is_text = false;
  VarText if_valid;
  VarText if_invalid;
  bool adds_message = false;
  VarText message_field;
  bool allows_doctype = false;

  void declare(Options& options) {
    options.add("xmlstream", xml_field, "The field with the XML.");
    options.add("xmlsourcefile", field_names_file, "Whether that field holds a file's name.");
    options.choice(
        "xsdsource", source,
        {{"filename", SchemaSource::File}, {"fieldname", SchemaSource::Field}, {"noneed", SchemaSource::Document}},
        "What names the schema's file: the step, a field or the document.");
    options.add("xdsfilename", schema_file, "The schema's file.");
    options.add("xsddefinedfield", schema_field, "The field that names the schema's file.");
    options.add("resultfieldname", result_field, "The field that says whether the XML is valid.");
    options.add("outputstringfield", result_is_text, "Whether that is a text, not a Boolean.");
    options.add("ifxmlvalid", if_valid, "The text for valid XML.");
    options.add("ifxmlunvalid", if_invalid, "The text for other XML.");
    options.add("addvalidationmsg", adds_message, "Whether a field gives the first fault.");
    options.add("validationmsgfield", message_field, "That field.");
    declare_doctype_option(options, allows_doctype);
  }
};

class XsdValidator final : public WithSettings<XsdValidatorSettings, RowActionStep> {
 public:
  static constexpr StepTraits traits{.title = "XSD validator",
                                     .summary = "Says whether each row's XML is valid under a schema.",
                                     .error_code = "XSD001"};

  using WithSettings::WithSettings;

  std::optional<RowMeta> bind(Binding& binding) override {
    RowMeta fields = binding.input();
    xml_ = {fields, settings().xml_field, conventions()};
    if (settings().source == SchemaSource::Field) schema_name_ = {fields, settings().schema_field, conventions()};
    if (settings().result_field.empty()) fail(ErrorKind::Invalid, "the result field has no name");
    fields.add({context().expand(settings().result_field), settings().result_is_text ? Type::String : Type::Boolean});
    if (has_message()) fields.add({context().expand(settings().message_field)});
    if_valid_ = context().expand(settings().if_valid);
    if_invalid_ = context().expand(settings().if_invalid);
    if (settings().source == SchemaSource::File)
      path_ = context().files().resolve(context().expand(settings().schema_file));
    return fields;
  }

 private:
  bool has_message() const { return settings().adds_message && !settings().message_field.empty(); }

  bool act(Row& row) override {
    if (settings().source == SchemaSource::Field) path_ = schema_name_.file(row, context().files()).path;
    const Schema& schema = schemas_.get(path_, [&] { return path_.empty() ? Schema() : Schema(path_, context()); });
    Source source = settings().field_names_file
                        ? Source::of_file(xml_.existing_file(row, context().files()).path, context())
                        : Source::of_text(xml_(row));
    const auto fault = schema.fault_of(std::move(source), settings().allows_doctype);
    row.push_back(settings().result_is_text ? Value(fault ? if_invalid_ : if_valid_) : Value(!fault));
    if (has_message()) row.push_back(fault ? Value(fault->substr(0, valid_utf8_size(*fault))) : Value());
    return true;
  }

  RowText xml_;
  RowText schema_name_;
  std::string path_;
  std::string if_valid_;
  std::string if_invalid_;
  Recent<Schema> schemas_;
};

}

SAMOVAR_STEP("XSDValidator", XsdValidator);

}
