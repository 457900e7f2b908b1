#include "parser.h"

#include <libxml/SAX2.h>
#include <libxml/uri.h>

#include <utility>

namespace samovar::xml {
namespace {

void declare_internal_entity(void* context, const xmlChar* name, int type, const xmlChar* public_id,
                             const xmlChar* system_id, xmlChar* content) {
  if (type != XML_INTERNAL_GENERAL_ENTITY && type != XML_INTERNAL_PARAMETER_ENTITY) return;
  xmlSAX2EntityDecl(context, name, type, public_id, system_id, content);
}

/// The library writes a document without an encoding with character references in its attributes.
void start_document(void* context) {
  xmlSAX2StartDocument(context);
  xmlDoc* doc = static_cast<xmlParserCtxt*>(context)->myDoc;
  if (doc != nullptr && doc->encoding == nullptr) doc->encoding = xmlCharStrdup("UTF-8");
}

}

Source Source::of_text(std::string_view text, std::string name) {
  return {memory_source(std::string(text)), std::move(name), true};
}

Source Source::of_file(const std::string& path, Context& context, const std::optional<Charset>& charset) {
  auto bytes = context.files().read(path);
  if (charset) {
    const Charset marked = charset->take_byte_order_mark(bytes);
    bytes = marked.decoding(std::move(bytes), path);
  }
  return {std::move(bytes), path, charset.has_value(), &context};
}

Doc TreeParser::parse(Source source) {
  const Session session;
  session_ = &session;
  source_ = std::move(source);
  entity_allowance_ = most_entity_bytes;
  const Owned<xmlParserCtxt, xmlFreeParserCtxt> state(
      xmlCreateIOParserCtxt(nullptr, nullptr, read, nullptr, this, XML_CHAR_ENCODING_NONE));
  if (!state) throw std::bad_alloc();
  xmlCtxtUseOptions(state.get(), XML_PARSE_NOENT | XML_PARSE_NONET | XML_PARSE_BIG_LINES |
                                     (source_.is_utf8 ? XML_PARSE_IGNORE_ENC : 0));
  state->_private = this;
  state->sax->startDocument = start_document;
  state->sax->externalSubset = nullptr;
  state->sax->entityDecl = declare_internal_entity;
  state->sax->getEntity = find_entity;
  install(*state->sax);

  xmlParseDocument(state.get());
  Doc doc(state->myDoc);
  source_.bytes.reset();
  if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
  if (session.has_error() || state->wellFormed == 0) {
    session.fail(ErrorKind::Data, source_.name + " cannot be read as XML");
  }
  if (doc) doc->URL = xmlPathToURI(chars(source_.name));
  return doc;
}

/// After a failure the input ends here, which is a safe way to stop the library wherever it is.
int TreeParser::read(void* parser, char* into, int size) {
  auto& self = *static_cast<TreeParser*>(parser);
  if (self.thrown_ || self.session_->has_error()) return 0;
  try {
    if (self.source_.context != nullptr) self.source_.context->check_stop();
    const std::size_t got = self.source_.bytes->fill({into, static_cast<std::size_t>(size)});
    self.entity_allowance_ += 10 * got;
    return static_cast<int>(got);
  } catch (...) {
    self.thrown_ = std::current_exception();
    return 0;
  }
}

xmlEntity* TreeParser::find_entity(void* context, const xmlChar* name) {
  xmlEntity* allowed = nullptr;
  guarded<TreeParser>(context, [&](TreeParser& self, xmlParserCtxt& /*state*/) {
    xmlEntity* entity = xmlSAX2GetEntity(context, name);
    const std::size_t cost = entity != nullptr ? static_cast<std::size_t>(entity->length) : 0;
    if (cost > self.entity_allowance_) {
      fail(ErrorKind::Data, "the entities of {} add over 10 MB and ten times its size", self.source_.name);
    }
    self.entity_allowance_ -= cost;
    allowed = entity;
  });
  // Unless it knows of a failure, the library looks the entity up for itself.
  if (auto& state = *static_cast<xmlParserCtxt*>(context); static_cast<TreeParser*>(state._private)->thrown_) {
    state.wellFormed = 0;
  }
  return allowed;
}

void EventParser::install(xmlSAXHandler& handlers) {
  handlers.startElementNs = [](void*, const xmlChar*, const xmlChar*, const xmlChar*, int, const xmlChar**, int, int,
                               const xmlChar**) {};
  handlers.endElementNs = nullptr;
  handlers.characters = handlers.ignorableWhitespace = handlers.cdataBlock = nullptr;
  handlers.comment = nullptr;
  handlers.processingInstruction = nullptr;
  handlers.reference = nullptr;
}

}
