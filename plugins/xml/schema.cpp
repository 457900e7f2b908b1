#include "schema.h"

namespace samovar::xml {

Schema::Schema(const std::string& path, Context& context) : doc_(TreeParser().parse(Source::of_file(path, context))) {
  const Session session;
  const Owned<xmlSchemaParserCtxt, xmlSchemaFreeParserCtxt> parser(xmlSchemaNewDocParserCtxt(doc_.get()));
  schema_.reset(xmlSchemaParse(parser.get()));
  if (!schema_) session.fail(ErrorKind::Data, path + " is not a valid schema");
}

std::optional<std::string> Schema::fault_of(Source source, bool allows_doctype) const {
  Doc doc;
  try {
    doc = TreeParser().parse(std::move(source));
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Data) throw;
    return error.cause();
  }
  if (doc->intSubset != nullptr && !allows_doctype) return "a DOCTYPE is not allowed";
  const Session session;
  if (!schema_ && doc->intSubset != nullptr && doc->intSubset->elements != nullptr) {
    const Owned<xmlValidCtxt, xmlFreeValidCtxt> checker(xmlNewValidCtxt());
    if (xmlValidateDtd(checker.get(), doc.get(), doc->intSubset) != 0) return {};
    return "it breaks the rules of its DTD";
  }
  const Owned<xmlSchemaValidCtxt, xmlSchemaFreeValidCtxt> validator(xmlSchemaNewValidCtxt(schema_.get()));
  if (xmlSchemaValidateDoc(validator.get(), doc.get()) == 0) return {};
  return session.error();
}

}
