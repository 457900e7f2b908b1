#include <map>

#include "document.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/document_step.h"
#include "samovar/sdk/encoding.h"
#include "samovar/sdk/trim.h"

namespace samovar::yaml {
namespace {

constexpr std::size_t largest_file = std::size_t{256} << 20;

struct YamlInputSettings {
  DocumentOptions documents;
  std::vector<DocumentField> fields;

  void declare(Options& options) {
    documents.declare(options, "YamlField");
    options.list("fields/field", fields,
                 "The fields. A path is a key of the document; the first field gets a list's items.");
  }
};

class YamlInput final : public DocumentStep {
 public:
  using Settings = YamlInputSettings;
  static constexpr StepTraits traits{
      .title = "YAML input",
      .summary = "Gives a row for each YAML document that is a map, or each item of a list.",
      .error_code = "YamlInput001"};

  YamlInput(const Settings& settings, StepContext& context)
      : DocumentStep(settings.documents, Rejects::IncomingRow, context), utf8_("UTF-8", conventions()) {
    for (const DocumentField& field : settings.fields) {
      ValueMeta meta = field.resolved(context);
      fields_.push_back({meta, context.expand(field.path), ColumnBuilder(meta.type)});
      meta.trim = Trim::None;
      add_field(std::move(meta), Gaps::None);
    }
  }

 private:
  struct Bound {
    ValueMeta meta;
    std::string key;
    ColumnBuilder values;
    std::map<Type, Converter> converters{};  ///< By the type that was read.
  };

  void read(const Document& document) override {
    read_documents(text_in(document), document.name(), [&](const Node& root) {
      context().check_stop();
      if (root.kind == Node::Kind::Map) return add_row(document, root, true);
      if (root.kind == Node::Kind::Plain || root.kind == Node::Kind::Quoted) {
        fail(ErrorKind::Data, "{} holds the text {}, not a map or a list", document.name(), quote(root.text));
      }
      // Kettle looks into a list's map only if it is alone (yaml-read-file).
      for (const NodePtr& item : root.items) {
        if (item->kind != Node::Kind::Null)
          add_row(document, *item, root.items.size() == 1 && item->kind == Node::Kind::Map);
      }
    });
  }

  std::string text_in(const Document& document) const {
    if (!document.file) return std::string(document.text);
    if (!has_content(*document.file)) return {};
    const std::string& path = document.file->path;
    auto source = context().files().read(path);
    const Charset charset = utf8_.take_byte_order_mark(source);
    return charset.decode(source->read_rest(largest_file, path), path);
  }

  void add_row(const Document& document, const Node& node, bool by_key) {
    Row row(fields_.size());
    try {
      for (std::size_t index = 0; index < fields_.size() && (by_key || index == 0); ++index) {
        Bound& field = fields_[index];
        const Node* found = by_key && !field.key.empty() ? node.find(field.key) : &node;
        if (found != nullptr && found->kind != Node::Kind::Null) row[index] = convert(*found, field);
      }
    } catch (const Error& error) {
      return reject(document, Error(error.kind(), document.name() + ": " + error.cause()));
    }
    for (std::size_t index = 0; index < fields_.size(); ++index) fields_[index].values.append(row[index]);
    add_rows(document, 1);
  }

  Value convert(const Node& node, Bound& field) const {
    if (field.meta.type == Type::String) return utf8_.decode(trim_text(text_of(node), field.meta.trim));
    Value value = value_of(node);
    if (value.type() == Type::Number && field.meta.type == Type::Integer) {
      fail(ErrorKind::Data, "the value {} of the field {} is not a whole number", quote(node.text),
           quote(field.meta.name));
    }
    ValueMeta read = field.meta;
    read.type = value.type();
    return field.converters.try_emplace(read.type, read, field.meta.type, conventions()).first->second.convert(value);
  }

  std::vector<Column> take_values(RowErrors& /*errors*/) override {
    std::vector<Column> columns;
    for (Bound& field : fields_) columns.push_back(field.values.finish());
    return columns;
  }

  Charset utf8_;
  std::vector<Bound> fields_;
};

}

SAMOVAR_STEP("YamlInput", YamlInput);

}
