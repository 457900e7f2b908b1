#include "xpath.h"

#include <libxml/xpathInternals.h>

#include <cmath>

#include "samovar/decimal.h"
#include "samovar/sdk/locale.h"

namespace samovar::xml {
namespace {

/// Kettle's XPath engine adds `upper-case`, `lower-case` and `ends-with` to the standard functions.
template <auto append_case>
void change_case(xmlXPathParserContext* call, int arguments) {
  if (arguments != 1) return xmlXPathErr(call, XPATH_INVALID_ARITY);
  try {
    std::string changed;
    append_case(take(xmlXPathPopString(call)), changed, *static_cast<const Conventions*>(call->context->userData));
    valuePush(call, xmlXPathNewString(chars(changed)));
  } catch (const std::exception&) {
    xmlXPathErr(call, XPATH_EXPR_ERROR);
  }
}

void ends_with(xmlXPathParserContext* call, int arguments) {
  if (arguments != 2) return xmlXPathErr(call, XPATH_INVALID_ARITY);
  const std::string end = take(xmlXPathPopString(call));
  valuePush(call, xmlXPathNewBoolean(static_cast<int>(take(xmlXPathPopString(call)).ends_with(end))));
}

}

XPath::XPath(std::string text) : text_(std::move(text)) {
  const Session session;
  // With a context the library limits nesting; the parentheses keep it from its pattern matcher, which knows less.
  const Owned<xmlXPathContext, xmlXPathFreeContext> context(xmlXPathNewContext(nullptr));
  compiled_.reset(xmlXPathCtxtCompile(context.get(), chars("(" + text_ + ")")));
  if (!compiled_) session.fail(ErrorKind::Invalid, fmt::format("the XPath {} is not valid", quote(text_)));
}

std::span<xmlNode*> Found::nodes() const {
  const xmlNodeSet* set = object_->type == XPATH_NODESET ? object_->nodesetval : nullptr;
  return set != nullptr ? std::span(set->nodeTab, static_cast<std::size_t>(set->nodeNr)) : std::span<xmlNode*>();
}

std::string Found::text() const {
  // The library would round a number to 15 digits and give it an exponent.
  if (object_->type == XPATH_NUMBER && std::isfinite(object_->floatval)) {
    return Decimal::from_double(object_->floatval).without_trailing_zeros().to_plain_string();
  }
  return take(xmlXPathCastToString(object_.get()));
}

Evaluator::Evaluator(const Conventions& conventions) {
  const Session session;
  context_.reset(xmlXPathNewContext(nullptr));
  if (!context_) throw std::bad_alloc();
  context_->userData = const_cast<Conventions*>(&conventions);
  xmlXPathRegisterFunc(context_.get(), chars("upper-case"), change_case<append_upper>);
  xmlXPathRegisterFunc(context_.get(), chars("lower-case"), change_case<append_lower>);
  xmlXPathRegisterFunc(context_.get(), chars("ends-with"), ends_with);
}

void Evaluator::set_variable(const std::string& name, const std::string& text) {
  xmlXPathRegisterVariable(context_.get(), chars(name), xmlXPathNewString(chars(text)));
}

void Evaluator::set_prefix(const xmlChar* prefix, const xmlChar* address) {
  xmlXPathRegisterNs(context_.get(), prefix, address);
}

Found Evaluator::evaluate(const XPath& path, xmlNode& from) {
  if (from.type == XML_NAMESPACE_DECL) fail(ErrorKind::Unsupported, "an XPath cannot start at a namespace node");
  const Session session;
  xmlNode* scope = from.type == XML_DOCUMENT_NODE ? xmlDocGetRootElement(from.doc) : &from;
  xmlNs** in_scope = path.text_.find(':') != std::string::npos ? xmlGetNsList(from.doc, scope) : nullptr;
  context_->namespaces = in_scope;
  for (context_->nsNr = 0; in_scope != nullptr && in_scope[context_->nsNr] != nullptr;) ++context_->nsNr;
  context_->doc = from.doc;
  context_->node = &from;
  context_->contextSize = 1;
  context_->proximityPosition = 0;  // As in Kettle.
  xmlXPathObject* object = xmlXPathCompiledEval(path.compiled_.get(), context_.get());
  Found found(object);
  context_->namespaces = nullptr;
  xmlFree(in_scope);
  if (object == nullptr || session.has_error()) {
    session.fail(ErrorKind::Data, fmt::format("the XPath {} cannot be applied", quote(path.text_)));
  }
  return found;
}

}
