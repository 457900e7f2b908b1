#include <algorithm>
#include <map>

#include "parser.h"
#include "samovar/sdk/plain_text.h"
#include "samovar/sdk/step.h"
#include "writing.h"
#include "xpath.h"

namespace samovar::xml {
namespace {

struct XmlJoinSettings {
  InfoStep target_step;
  std::string target_field;
  InfoStep source_step;
  std::string source_field;
  std::string path;
  bool is_complex = false;
  std::string key_field;
  std::string output_field;
  std::string encoding = "UTF-8";
  bool omits_declaration = false;
  bool omits_empty = false;

  void declare(Options& options) {
    options.add("targetXMLstep", target_step, "The step whose first row has the document.", "TARGET_XML_STEP");
    options.add("targetXMLfield", target_field, "The field with the document.", "TARGET_XML_FIELD");
    options.add("sourceXMLstep", source_step, "The step whose rows have the fragments.", "SOURCE_XML_STEP");
    options.add("sourceXMLfield", source_field, "The field with the fragments.", "SOURCE_XML_FIELD");
    options.add("targetXPath", path, "The XPath of the element that gets the fragments.", "TARGET_XPATH");
    options.add("complexJoin", is_complex, "Whether a ? in the path stands for each fragment's key.", "COMPLEX_JOIN");
    options.add("joinCompareField", key_field, "The field with that key.", "JOIN_COMPARE_FIELD");
    options.add("valueXMLField|valueXMLfield", output_field, "The field for the result.", "VALUE_XML_FIELD");
    options.add("encoding", encoding, "The encoding that the result declares and keeps to.", "ENCODING");
    options.add("omitXMLHeader", omits_declaration, "Whether the declaration is left out.", "OMIT_XML_HEADER");
    options.add("omitNullValues", omits_empty, "Whether empty elements are removed.", "OMIT_NULL_VALUES");
  }
};

std::string replaced(std::string text, std::string_view old_part, std::string_view new_part) {
  for (std::size_t at = 0; (at = text.find(old_part, at)) != std::string::npos; at += new_part.size()) {
    text.replace(at, old_part.size(), new_part);
  }
  return text;
}

std::string qualified(const xmlNs* space, const xmlChar* name) {
  const std::string_view prefix = space != nullptr ? view(space->prefix) : "";
  return fmt::format("{}{}{}", prefix, prefix.empty() ? "" : ":", view(name));
}

/// Kettle's join knows nothing of namespaces, so a plain name matches an element of a default one.
void forget_default_namespaces(xmlNode* element) {
  for (; element != nullptr; element = xmlNextElementSibling(element)) {
    if (element->ns != nullptr && element->ns->prefix == nullptr) element->ns = nullptr;
    forget_default_namespaces(xmlFirstElementChild(element));
  }
}

class XmlJoin final : public WithSettings<XmlJoinSettings> {
 public:
  static constexpr StepTraits traits{.title = "XML join",
                                     .summary = "Adds the XML fragments of one stream to the document of another.",
                                     .single_copy = true};

  XmlJoin(const Settings& settings, StepContext& context)
      : WithSettings(settings, context),
        escaper_(Style::Tree, settings.encoding),
        path_(settings.is_complex ? replaced(replaced(settings.path, "'?'", "$key "), "\"?\"", "$key ")
                                  : settings.path) {}

  std::optional<RowMeta> bind(Binding& binding) override {
    RowMeta fields = binding.info(settings().target_step);
    target_index_ = fields.index_of(settings().target_field);
    fields.add({settings().output_field});
    return fields;
  }

  void run(Streams& streams) override {
    Input& targets = streams.info(settings().target_step);
    const auto target = targets.take();
    if (!target) return;
    const Batch first = target->slice(0, 1);
    const Doc doc = parse(texts_of(first, target_index_), 0, settings().target_field);
    xmlNode* parent = settings().is_complex ? nullptr : find_parent(*doc, {});
    while (const auto batch = streams.info(settings().source_step).take()) join(*batch, *doc, parent);

    if (!settings().omits_declaration) text_ = declaration(settings().encoding);
    for (xmlNode* node = doc->children; node != nullptr; node = node->next) write(*node);
    streams.put(first.extended(output_layout(), {Column::constant(Type::String, text_, 1)}));
  }

 private:
  Column texts_of(const Batch& batch, std::size_t index) const {
    return PlainFormatter(batch.fields()[index], conventions()).format(batch.column(index));
  }

  static Doc parse(const Column& texts, std::size_t row, const std::string& field) {
    Doc doc = TreeParser().parse(Source::of_text(texts.cells<Text>()[row].view(), "the field " + quote(field)));
    forget_default_namespaces(xmlDocGetRootElement(doc.get()));
    return doc;
  }

  void join(const Batch& batch, xmlDoc& doc, xmlNode* parent) {
    const Column fragments = texts_of(batch, batch.fields().index_of(settings().source_field));
    const Column keys = parent == nullptr ? texts_of(batch, batch.fields().index_of(settings().key_field)) : Column();
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      context().check_stop();
      const Doc fragment = parse(fragments, row, settings().source_field);
      xmlNode* to = parent != nullptr ? parent : find_parent(doc, std::string(keys.cells<Text>()[row].view()));
      xmlAddChild(to, xmlDocCopyNode(xmlDocGetRootElement(fragment.get()), &doc, 1));
    }
  }

  xmlNode* find_parent(xmlDoc& doc, const std::string& key) {
    const bool pastes_key = settings().is_complex && path_.find('?') != std::string::npos;
    const auto is_plain = [](unsigned char byte) {
      return std::isalnum(byte) || byte >= 0x80 || byte == '_' || byte == '.' || byte == '-';
    };
    // A path of nothing but the mark asks for the key to be the path (xml-join-create-a-multilayer-xml-file).
    if (pastes_key && path_ != "?" && !std::all_of(key.begin(), key.end(), is_plain)) {
      fail(ErrorKind::Data, "the key {} could change the XPath; write '?', in quotes of its own", quote(key));
    }
    if (pastes_key || !compiled_) compiled_.emplace(pastes_key ? replaced(path_, "?", key) : path_);
    evaluator_.set_variable("key", key);
    const Found found = evaluator_.evaluate(*compiled_, as_node(doc));
    if (found.nodes().empty() || found.nodes()[0]->type != XML_ELEMENT_NODE) {
      fail(ErrorKind::Data, "the XPath {} finds no element{}", quote(settings().path),
           settings().is_complex ? " for the key " + quote(key) : "");
    }
    return found.nodes()[0];
  }

  void write(xmlNode& node, int depth = 0) {
    if (node.type == XML_TEXT_NODE) return escaper_.append_text(text_, view(node.content), settings().output_field);
    if (node.type != XML_ELEMENT_NODE) {
      if (node.type != XML_DTD_NODE) text_ += to_text(node);
      return;
    }
    if (depth > 1000) fail(ErrorKind::Data, "the joined document nests deeper than 1000 levels");
    const std::size_t start = text_.size();
    const std::string name = qualified(node.ns, node.name);
    (text_ += '<') += name;
    write_attributes(node);
    const std::size_t content = (text_ += '>').size();
    for (xmlNode* child = node.children; child != nullptr; child = child->next) write(*child, depth + 1);
    if (text_.size() > content) {
      text_.append("</").append(name) += '>';
    } else if (settings().omits_empty && node.properties == nullptr && node.nsDef == nullptr) {
      text_.resize(start);
    } else {
      text_.insert(content - 1, "/");
    }
  }

  void write_attributes(const xmlNode& element) {
    std::map<std::string, std::string> declared;
    std::map<std::string, std::string> others;
    for (const xmlNs* space = element.nsDef; space != nullptr; space = space->next) {
      declared[space->prefix != nullptr ? fmt::format("xmlns:{}", view(space->prefix)) : "xmlns"] = view(space->href);
    }
    for (const xmlAttr* attribute = element.properties; attribute != nullptr; attribute = attribute->next) {
      others[qualified(attribute->ns, attribute->name)] =
          take(xmlNodeListGetString(element.doc, attribute->children, 1));
    }
    for (const auto* sorted : {&declared, &others}) {
      for (const auto& [name, value] : *sorted) escaper_.append_attribute(text_, name, value, settings().output_field);
    }
  }

  Escaper escaper_;
  std::string path_;
  std::size_t target_index_ = 0;
  std::optional<XPath> compiled_;
  Evaluator evaluator_{conventions()};
  std::string text_;
};

}

SAMOVAR_STEP("XMLJoin", XmlJoin);

}
