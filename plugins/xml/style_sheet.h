#pragma once

#include <libxslt/xsltInternals.h>

#include <vector>

#include "parser.h"

namespace samovar::xml {

/// The options that the step and the job entry share.
struct XsltOptions {
  struct Parameter {
    VarText name;
    VarText source;

    void declare(Options& options) {
      options.add("name", name, "The parameter's name.");
      options.add("field", source, "In a step, the field that gives its value; in a job entry, the value.");
    }
  };
  struct Property {
    std::string name;
    VarText value;

    void declare(Options& options) {
      options.add("name", name, "An attribute of xsl:output.");
      options.add("value", value, "Its value.");
    }
  };

  bool expects_saxon = false;
  std::vector<Parameter> parameters;
  std::vector<Property> properties;

  void declare(Options& options);
};

/// An XSLT 1.0 style sheet. It can read local XML files; it cannot write files or reach the network.
class StyleSheet {
 public:
  /// Names and values in turn.
  using Arguments = std::vector<std::string>;

  /// Throws a Data error if it is not valid, and an Unsupported one if it needs XSLT 2.
  StyleSheet(Source source, const XsltOptions& options, const Context& context);

  /// In UTF-8, or else in the encoding that the sheet asks for. Throws a Data error.
  std::string apply(Source source, const Arguments& arguments, bool as_utf8, Context& context) const;

 private:
  std::string write(xmlDoc& result, bool as_utf8) const;

  Owned<xsltStylesheet, xsltFreeStylesheet> sheet_;
  bool omits_declaration_ = false;
};

}
