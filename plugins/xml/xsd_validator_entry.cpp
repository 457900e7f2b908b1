#include "samovar/sdk/entry.h"
#include "samovar/sdk/file_selection.h"
#include "schema.h"

namespace samovar::xml {
namespace {

struct XsdValidatorEntrySettings {
  VarText xml_file;
  VarText schema_file;
  bool allows_doctype = false;

  void declare(Options& options) {
    options.add("xmlfilename", xml_file, "The XML file.");
    options.add("xsdfilename", schema_file, "The schema's file.");
    declare_doctype_option(options, allows_doctype);
  }
};

class XsdValidatorEntry final : public JobEntry<XsdValidatorEntrySettings> {
 public:
  static constexpr EntryTraits traits{.title = "XSD validator",
                                      .summary = "Is true if a file is valid under a schema."};

  using JobEntry::JobEntry;

  void run(Result& result) override {
    const std::string path = path_of(settings().xml_file, context());
    const Schema schema(path_of(settings().schema_file, context()), context());
    const auto fault = schema.fault_of(Source::of_file(path, context()), settings().allows_doctype);
    if (fault) context().log().print(LogLevel::Error, "{} is not valid: {}", path, *fault);
    result.success = !fault;
  }
};

}

SAMOVAR_ENTRY("XSD_VALIDATOR", XsdValidatorEntry);

}
