#pragma once

#include <libxml/xmlschemas.h>

#include "parser.h"

namespace samovar::xml {

/// An XML Schema 1.0. It may include and import local files.
class Schema {
 public:
  /// Stands for each document's own DTD, or else the local schemas that it names.
  Schema() = default;
  /// Throws a Data error if the file is not a valid schema.
  Schema(const std::string& path, Context& context);

  /// Why the document is not valid or not well-formed; nothing if it is valid.
  std::optional<std::string> fault_of(Source source, bool allows_doctype) const;

 private:
  Doc doc_;
  Owned<xmlSchema, xmlSchemaFree> schema_;
};

inline void declare_doctype_option(Options& options, bool& allows_doctype) {
  options.add("allowExternalEntities", allows_doctype,
              "Whether a document may have a DOCTYPE. External entities are not read even then.");
}

}
