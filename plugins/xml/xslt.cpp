#include "recent.h"
#include "samovar/sdk/row_action.h"
#include "style_sheet.h"

namespace samovar::xml {
namespace {

struct XsltSettings {
  std::string xml_field;
  VarText result_field;
  VarText sheet_file;
  bool sheet_is_in_field = false;
  std::string sheet_field;
  bool field_names_file = true;
  XsltOptions xslt;

  void declare(Options& options) {
    options.add("fieldname", xml_field, "The field with the XML.");
    options.add("resultfieldname", result_field, "The field for the result.");
    options.add("xslfilename", sheet_file, "The style sheet's file.");
    options.add("xslfilefielduse", sheet_is_in_field, "Whether a field gives the style sheet instead.");
    options.add("xslfilefield", sheet_field, "That field.");
    options.add("xslfieldisafile", field_names_file, "Whether that field holds a file's name, not the sheet itself.");
    xslt.declare(options);
  }
};

class Xslt final : public WithSettings<XsltSettings, RowActionStep> {
 public:
  static constexpr StepTraits traits{.title = "XSL transformation",
                                     .summary = "Applies an XSLT 1.0 style sheet to each row's XML.",
                                     .error_code = "XSLT01"};

  Xslt(const Settings& settings, StepContext& context)
      : WithSettings(settings, context), sheet_file_(context.expand(settings.sheet_file)) {}

  std::optional<RowMeta> bind(Binding& binding) override {
    RowMeta fields = binding.input();
    xml_ = {fields, settings().xml_field, conventions()};
    if (settings().sheet_is_in_field) sheet_ = {fields, settings().sheet_field, conventions()};
    for (const XsltOptions::Parameter& parameter : settings().xslt.parameters) {
      const std::string name = context().expand(parameter.source);
      RowMeta unpadded = fields;
      ValueMeta& field = unpadded[fields.index_of(name)];
      if (field.type == Type::Integer) field.mask = "0";
      parameters_.emplace_back(unpadded, name, conventions());
      arguments_.insert(arguments_.end(), {context().expand(parameter.name), ""});
    }
    if (settings().result_field.empty()) fail(ErrorKind::Invalid, "the result field has no name");
    fields.add({context().expand(settings().result_field)});
    return fields;
  }

 private:
  std::string blamed_field() const override { return settings().result_field.raw; }

  bool act(Row& row) override {
    const std::string given = settings().sheet_is_in_field ? sheet_(row) : sheet_file_;
    const StyleSheet& sheet = sheets_.get(given, [&] {
      const bool is_text = settings().sheet_is_in_field && !settings().field_names_file;
      return StyleSheet(is_text ? Source::of_text(given, "the field " + quote(settings().sheet_field))
                                : Source::of_file(context().files().resolve(given), context()),
                        settings().xslt, context());
    });
    for (std::size_t index = 0; index < parameters_.size(); ++index)
      arguments_[2 * index + 1] = parameters_[index](row);
    row.emplace_back(sheet.apply(Source::of_text(xml_(row)), arguments_, true, context()));
    return true;
  }

  std::string sheet_file_;
  RowText xml_;
  RowText sheet_;
  std::vector<RowText> parameters_;
  StyleSheet::Arguments arguments_;
  Recent<StyleSheet> sheets_;
};

}

SAMOVAR_STEP("XSLT", Xslt);

}
