#include "samovar/sdk/compression.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/file_list.h"
#include "samovar/sdk/step.h"
#include "writing.h"

namespace samovar::xml {
namespace {

struct OutputField {
  WrittenField field;
  bool is_attribute = false;

  void declare(Options& options) {
    field.declare(options, false);
    options.choice("content_type", is_attribute, {{"Element", false}, {"Attribute", true}}, "What the field becomes.",
                   "OUTPUT_CONTENT_TYPE");
  }
};

struct XmlOutputSettings {
  VarText file;
  OutputNaming naming;
  VarText encoding{"UTF-8"};
  std::string name_space;
  std::string root;
  std::string row_element;
  std::vector<OutputField> fields;
  std::int64_t rows_per_file = 0;
  bool is_zipped = false;
  bool omits_nulls = false;
  bool opens_late = false;
  bool adds_to_result = false;

  void declare(Options& options) {
    options.add("file/name", file, "The file's name.", "FILENAME");
    naming.declare(options);
    options.add("encoding", encoding, "The character encoding.", "ENCODING");
    options.add("name_space", name_space, "The default namespace.", "NAMESPACE");
    options.add("xml_main_element", root, "The root element.", "MAIN_ELEMENT");
    options.add("xml_repeat_element", row_element, "The element for each row.", "REPEAT_ELEMENT");
    options.list("fields/field", fields, "The fields to write; all of them if none is listed.");
    options.add("file/splitevery", rows_per_file, "How many rows go into each numbered file, or 0.", "SPLIT_EVERY");
    options.add("file/zipped", is_zipped, "Whether the file is put in a zip archive.", "ZIPPED");
    options.add("file/omit_null_values", omits_nulls, "Whether a listed field that is null gives no element.",
                "OMIT_NULL_VALUES");
    options.add("file/do_not_open_newfile_init", opens_late, "Whether no rows mean no file.",
                "DO_NOT_CREATE_FILE_AT_STARTUP");
    options.add("file/add_to_result_filenames", adds_to_result, "Whether the files are added to the result.",
                "ADD_TO_RESULT");
    options.unsupported("file/servlet_output", "writing to a servlet");
  }
};

class XmlOutput final : public WithSettings<XmlOutputSettings> {
 public:
  static constexpr StepTraits traits{
      .title = "XML output", .summary = "Writes rows to XML files, an element for each.", .writes = true};

  XmlOutput(const Settings& settings, StepContext& context)
      : WithSettings(settings, context),
        encoding_(context.expand(settings.encoding)),
        escaper_(Style::Stream, encoding_),
        namer_(settings.naming, context),
        spells_null_(context.variables().is_on("KETTLE_COMPATIBILITY_XML_OUTPUT_NULL_VALUES")) {
    valid_name(settings.root);
    valid_name(settings.row_element);
  }

  void open() override {
    if (!settings().opens_late) open_file();
  }

  std::optional<RowMeta> bind(Binding& binding) override {
    RowMeta fields = binding.input();
    for (std::size_t index = 0; settings().fields.empty() && index < fields.size(); ++index) {
      parts_.push_back({index, valid_name(fields[index].name), false, Formatter(fields[index], conventions())});
    }
    for (const OutputField& listed : settings().fields) {
      const ValueMeta& wanted = listed.field.meta;
      const std::size_t index = fields.index_of(wanted.name);
      fields[index].length = wanted.length;
      fields[index].precision = wanted.precision;
      ValueMeta format = fields[index];
      format.mask = wanted.mask;
      format.decimal_symbol = wanted.decimal_symbol;
      format.grouping_symbol = wanted.grouping_symbol;
      format.currency_symbol = wanted.currency_symbol;
      parts_.push_back({index, listed.field.xml_name(), listed.is_attribute, Formatter(format, conventions())});
    }
    return fields;
  }

  void run(Streams& streams) override {
    while (const auto batch = streams.take()) {
      for (Part& part : parts_) part.texts = part.formatter.format(batch->column(part.index));
      for (std::size_t row = 0; row < batch->rows(); ++row, ++rows_in_file_) {
        if (settings().rows_per_file > 0 && rows_in_file_ == settings().rows_per_file) close();
        if (!sink_) open_file();
        append_row(batch->fields(), row);
      }
      sink_->write(text_);
      text_.clear();
      context().count(Counter::Output, static_cast<std::int64_t>(batch->rows()));
      streams.put(batch->extended(output_layout(), {}));
    }
  }

  void close() override {
    if (!sink_) return;
    sink_->write(text_ + "</" + settings().root + ">\n");
    std::exchange(sink_, nullptr)->finish();
  }

 private:
  struct Part {
    std::size_t index;
    std::string name;
    bool is_attribute;
    Formatter formatter;
    Column texts{};
  };

  void open_file() {
    std::string stem = namer_.stem(context().expand(settings().file));
    if (settings().rows_per_file > 0) stem += fmt::format("_{:05}", ++files_opened_);
    const std::string plain = context().files().resolve(stem + namer_.extension());
    const std::string path = settings().is_zipped ? context().files().resolve(stem + ".zip") : plain;
    sink_ = escaper_.charset().encoding(
        write_compressed(context().files(), path, {}, settings().is_zipped ? Compression::Zip : Compression::None,
                         std::string(short_name(plain)), context().pool()),
        path);
    if (settings().adds_to_result) add_result_file(context(), path, "This file was created by an XML output step");
    text_ = fmt::format("<?xml version='1.0' encoding='{}'?>\n<{}", encoding_, settings().root);
    if (!settings().name_space.empty()) escaper_.append_attribute(text_, "xmlns", settings().name_space, "name_space");
    text_ += ">\n";
    rows_in_file_ = 0;
  }

  void append_row(const RowMeta& fields, std::size_t row) {
    (text_ += '<') += settings().row_element;
    for (const Part& part : parts_) {
      if (!part.is_attribute) continue;
      const ValueMeta& field = fields[part.index];
      if (!part.texts.is_null(row)) {
        escaper_.append_attribute(text_, part.name, part.texts.cells<Text>()[row].view(), field.name);
      } else if (spells_null_ && field.type == Type::String) {
        escaper_.append_attribute(text_, part.name, "null", field.name);
      }
    }
    text_ += '>';
    const std::size_t start = text_.size();
    for (const Part& part : parts_) {
      if (part.is_attribute) continue;
      if (&part != parts_.data()) text_ += ' ';
      append_element(part, row, fields[part.index].name);
    }
    if (text_.size() == start) {
      text_.replace(start - 1, 1, " />\n");
    } else {
      text_.append("</").append(settings().row_element).append(">\n");
    }
  }

  void append_element(const Part& part, std::size_t row, const std::string& field) {
    const std::string_view value = part.texts.cells<Text>()[row].view();
    const bool is_null = part.texts.is_null(row);
    const bool counts_as_null = is_null || (value.empty() && conventions().empty_is_null);
    if (counts_as_null && settings().omits_nulls && !settings().fields.empty()) return;
    ((text_ += '<') += part.name) += is_null ? " />" : ">";
    if (is_null) return;
    escaper_.append_text(text_, value, field);
    text_.append("</").append(part.name) += '>';
  }

  std::string encoding_;
  Escaper escaper_;
  OutputNamer namer_;
  bool spells_null_;
  std::vector<Part> parts_;
  std::unique_ptr<ByteSink> sink_;
  std::string text_;
  std::int64_t rows_in_file_ = 0;
  int files_opened_ = 0;
};

}

SAMOVAR_STEP("XMLOutput", XmlOutput);

}
