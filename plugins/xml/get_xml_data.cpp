#include <libxml/SAX2.h>

#include <algorithm>

#include "name_path.h"
#include "parser.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/document_step.h"
#include "samovar/sdk/strings.h"
#include "samovar/sdk/trim.h"
#include "schema.h"
#include "xpath.h"

namespace samovar::xml {
namespace {

constexpr std::int64_t largest_unstreamed_file = 4 << 20;

struct XmlField {
  DocumentField field;
  bool is_attribute = false;
  bool gives_xml = false;

  void declare(Options& options) {
    field.declare(options, "xpath");
    options.choice("element_type", is_attribute, {{"node", false}, {"attribute", true}, {"attribut", true}},
                   "Whether the path's last name is an attribute even without an @.", "INPUTFIELD_ELEMENT_TYPE");
    options.choice("result_type", gives_xml, {{"valueof", false}, {"singlenode", true}},
                   "Whether the field gets the node's text or its XML.", "INPUTFIELD_RESULT_TYPE");
  }
};

struct GetXmlDataSettings {
  DocumentOptions documents;
  std::vector<XmlField> fields;
  std::string encoding;
  VarText loop_path;
  VarText prune_path;
  bool is_namespace_aware = false;
  bool ignores_comments = false;
  bool uses_tokens = false;
  bool validates = false;

  void declare(Options& options) {
    documents.declare(options, "XmlField");
    documents.declare_url(options);
    options.list("fields/field", fields, "The fields, whose paths start at the loop's node.");
    options.add("encoding", encoding, "Has no effect, as in Kettle: each file declares its own.", "ENCODING");
    options.add("loopxpath", loop_path, "The XPath whose nodes become rows.", "LOOP_XPATH");
    options.add("prunePath", prune_path, "The elements that are read and dropped one by one, for large files.",
                "PRUNE_PATH");
    options.add("namespaceaware", is_namespace_aware, "Whether plain names match those of a default namespace.",
                "NAMESPACE_AWARE");
    options.add("ignorecomments", ignores_comments, "Whether comments are left out.", "IGNORE_COMMENTS");
    options.add("usetoken", uses_tokens, "Whether @_name- in a path stands for the text of an earlier field.",
                "USE_TOKENS");
    options.add("validating", validates,
                "Whether a document must be valid under its own DTD or the local schemas that it names.", "VALIDATE");
  }
};

std::string absolute(std::string_view path) { return (path.starts_with('/') ? "" : "/") + std::string(path); }

/// Whether the element's path is this one, which has nothing but names.
bool is_at(const xmlNode* element, std::string_view path) {
  for (; element->type == XML_ELEMENT_NODE && !path.empty(); element = element->parent) {
    const std::string_view name = path.substr(path.rfind('/') + 1);
    if (name.substr(name.find(':') + 1) != view(element->name)) return false;
    path.remove_suffix(name.size() + 1);
  }
  return path.empty() && element->type == XML_DOCUMENT_NODE;
}

/// What they stand for is copied into the tree unannounced, so such a document has to be read as a whole.
bool has_entities(const xmlDoc& doc) { return doc.intSubset != nullptr && doc.intSubset->entities != nullptr; }

class GetXmlData final : public DocumentStep, public TreeParser {
 public:
  using Settings = GetXmlDataSettings;
  static constexpr StepTraits traits{.title = "Get data from XML",
                                     .summary = "Gives a row for each node that an XPath finds in files or in a field.",
                                     .error_code = "GetXMLData001"};

  GetXmlData(const Settings& settings, StepContext& context)
      : DocumentStep(settings.documents, Rejects::OutputRow, context),
        settings_(settings),
        loop_(absolute(context.expand(settings.loop_path))),
        missing_is_null_(context.variables().is_on("KETTLE_XML_MISSING_TAG_YIELDS_NULL_VALUE")) {
    if (settings.loop_path.empty()) fail(ErrorKind::Invalid, "the loop XPath is empty");
    const std::string prune_path(strip(context.expand(settings.prune_path)));
    if (!prune_path.empty() && !settings.documents.is_in_field) prune_path_ = absolute(prune_path);
    prunes_loop_nodes_ = prune_path_ == absolute(context.expand(settings.loop_path));
    for (const XmlField& field : settings.fields) {
      ValueMeta meta = field.field.resolved(context);
      const Trim trim = std::exchange(meta.trim, Trim::None);
      add_field(meta, field.field.repeats ? Gaps::NullsAndEmptyTexts : Gaps::None);
      const Type type = std::exchange(meta.type, Type::String);
      const std::string path = path_of(field);
      fields_.push_back(
          {XPath(path), NamePath::parse(path), field.gives_xml, trim, Converter(meta, type, conventions())});
    }
    const auto stays_near = [](const Bound& field) { return field.names && field.names->stays_near(); };
    const auto loop = NamePath::parse(absolute(context.expand(settings.loop_path)));
    if (prune_path_.empty() && loop && loop->is_loop() && std::all_of(fields_.begin(), fields_.end(), stays_near)) {
      streamed_loop_ = loop;
    }
  }

 private:
  struct Bound {
    XPath path;
    std::optional<NamePath> names;  ///< The same path, if it is that plain.
    bool gives_xml;
    Trim trim;
    Converter converter;
    bool is_token = false;
    ColumnBuilder texts{Type::String};
    std::optional<std::string> text{};  ///< In the row at hand; empty if the path finds nothing.
    const xmlNode* start = nullptr;     ///< Where `names` found that text. Rows with one parent often share it.

    void set(std::string_view found) { text = trim_text(found, trim); }
  };

  std::string path_of(const XmlField& field) {
    std::string path = context().expand(field.field.path);
    const std::size_t last = path.rfind('/') + 1;
    if (field.is_attribute && path[last] != '@') path.insert(last, "@");
    // A token becomes a variable, so that no value can change the expression.
    for (std::size_t at = 0; settings_.uses_tokens && (at = path.find("@_", at)) != std::string::npos; ++at) {
      const std::size_t end = path.find('-', at);
      if (end == std::string::npos) break;
      path.replace(at, end + 1 - at, token_for(path.substr(at + 2, end - at - 2)));
    }
    return path;
  }

  std::string token_for(const std::string& name) {
    for (std::size_t index = 0; index < fields_.size(); ++index) {
      if (!equals_ignoring_case(settings_.fields[index].field.meta.name, name)) continue;
      fields_[index].is_token = true;
      return fmt::format("$field{} ", index);
    }
    fail(ErrorKind::Invalid, "the token {} names no earlier field", quote(name));
  }

  void read(const Document& document) override {
    if (document.file && !has_content(*document.file)) return;
    if (const auto fault = settings_.validates ? Schema().fault_of(source_of(document), true) : std::nullopt) {
      fail(ErrorKind::Data, "{} is not valid: {}", document.name(), *fault);
    }
    document_ = &document;
    streams_loop_ = streamed_loop_ && document.file && document.file->size > largest_unstreamed_file;
    const Doc doc = parse(source_of(document));
    if (!prune_path_.empty()) return;
    xmlXPathOrderDocElems(doc.get());
    read_loop(*doc);
  }

  Source source_of(const Document& document) const {
    if (document.is_on_web) return {fetch(document), document.name()};
    return document.file ? Source::of_file(document.file->path, context()) : Source::of_text(document.text);
  }

  void install(xmlSAXHandler& handlers) override {
    if (settings_.ignores_comments) handlers.comment = nullptr;
    handlers.startElementNs = [](void* parser, auto... details) {
      xmlSAX2StartElementNs(parser, details...);
      guarded<GetXmlData>(parser, [](GetXmlData& self, xmlParserCtxt& state) { self.note_namespaces(*state.node); });
    };
    if (prune_path_.empty() && !streams_loop_) return;
    handlers.endElementNs = [](void* parser, auto... names) {
      xmlNode* element = static_cast<xmlParserCtxt*>(parser)->node;
      xmlSAX2EndElementNs(parser, names...);
      guarded<GetXmlData>(parser, [&](GetXmlData& self, xmlParserCtxt& state) { self.prune(element, state); });
    };
  }

  void note_namespaces(xmlNode& element) {
    for (const xmlNs* declared = element.nsDef; declared != nullptr; declared = declared->next) {
      if (declared->prefix != nullptr) evaluator_.set_prefix(declared->prefix, declared->href);
    }
    if (settings_.is_namespace_aware && element.ns != nullptr && element.ns->prefix == nullptr) element.ns = nullptr;
  }

  void prune(xmlNode* element, xmlParserCtxt& state) {
    if (element == nullptr) return;
    const bool is_due =
        streams_loop_ ? !has_entities(*element->doc) && streamed_loop_->finds(*element) : is_at(element, prune_path_);
    if (!is_due) return;
    if (streams_loop_ || prunes_loop_nodes_) {
      read_rows({&element, 1});
    } else {
      read_loop(*element->doc);
    }
    do {
      xmlNode* dropped = std::exchange(element, element->prev);
      xmlUnlinkNode(dropped);
      xmlFreeNode(dropped);
    } while (element != nullptr && (xmlIsBlankNode(element) != 0 || element->type == XML_COMMENT_NODE));
    state.nodemem = 0;  // What the library remembers of the last text's buffer is out of date.
  }

  void read_loop(xmlDoc& doc) { read_rows(evaluator_.evaluate(loop_, as_node(doc)).nodes()); }

  void read_rows(std::span<xmlNode*> nodes) {
    for (Bound& field : fields_) field.start = nullptr;
    for (xmlNode* node : nodes) {
      context().check_stop();
      for (std::size_t index = 0; index < fields_.size(); ++index) {
        Bound& field = fields_[index];
        field.names && node->type == XML_ELEMENT_NODE ? follow_names(field, *node) : evaluate(field, *node);
        if (field.is_token) evaluator_.set_variable(fmt::format("field{}", index), field.text.value_or(""));
      }
      for (Bound& field : fields_) {
        if (!field.text && !missing_is_null_) field.text.emplace();
        field.text ? field.texts.append_text(*field.text) : field.texts.append_null();
      }
      add_rows(*document_, 1);
    }
  }

  static void follow_names(Bound& field, xmlNode& node) {
    xmlNode* start = field.names->start(node);
    if (std::exchange(field.start, start) == start && start != nullptr) return;
    xmlNode* found = start != nullptr ? field.names->first_below(*start) : nullptr;
    if (found == nullptr) return field.text.reset();
    if (field.gives_xml) return field.set(to_text(*found));
    const xmlNode* only = found->children == found->last ? found->children : nullptr;
    only != nullptr && only->type == XML_TEXT_NODE ? field.set(view(only->content))
                                                   : field.set(take(xmlNodeGetContent(found)));
  }

  void evaluate(Bound& field, xmlNode& node) {
    field.start = nullptr;
    const Found found = evaluator_.evaluate(field.path, node);
    if (found.is_nothing()) return field.text.reset();
    field.set(field.gives_xml && !found.nodes().empty() ? to_text(*found.nodes()[0]) : found.text());
  }

  std::vector<Column> take_values(RowErrors& errors) override {
    std::vector<Column> columns;
    for (Bound& field : fields_) columns.push_back(field.converter.convert(field.texts.finish(), errors));
    return columns;
  }

  const Settings& settings_;
  XPath loop_;
  bool missing_is_null_;
  std::string prune_path_;
  bool prunes_loop_nodes_ = false;
  /// Set if the rows need so little of their surroundings that a large file can be pruned unasked.
  std::optional<NamePath> streamed_loop_;
  bool streams_loop_ = false;
  std::vector<Bound> fields_;
  Evaluator evaluator_{conventions()};
  const Document* document_ = nullptr;
};

}

SAMOVAR_STEP("getXMLData", GetXmlData);

}
