#include "samovar/sdk/entry.h"
#include "samovar/sdk/file_selection.h"
#include "samovar/sdk/file_target.h"
#include "samovar/sdk/success_condition.h"
#include "style_sheet.h"

namespace samovar::xml {
namespace {

struct XsltEntrySettings {
  VarText xml_file;
  VarText sheet_file;
  VarText output_file;
  bool from_rows = false;
  IfExists if_exists = IfExists::Overwrite;
  bool adds_to_result = false;
  XsltOptions xslt;

  void declare(Options& options) {
    options.add("xmlfilename", xml_file, "The XML file.");
    options.add("xslfilename", sheet_file, "The style sheet's file.");
    options.add("outputfilename", output_file, "The file to write.");
    options.add("filenamesfromprevious", from_rows, "Whether each result row names these three files instead.");
    options.choice("iffileexists", if_exists,
                   {{"-1", IfExists::Overwrite}, {"0", IfExists::Unique}, {"1", IfExists::Keep}, {"2", IfExists::Fail}},
                   "What to do if the file to write exists: replace it, add the time to the name, skip it or fail.");
    options.add("addfiletoresult", adds_to_result, "Whether the written files are added to the result.");
    xslt.declare(options);
  }
};

class XsltEntry final : public JobEntry<XsltEntrySettings> {
 public:
  static constexpr EntryTraits traits{.title = "XSL transformation",
                                      .summary = "Applies an XSLT 1.0 style sheet to a file and writes the result."};

  using JobEntry::JobEntry;

  void run(Result& result) override {
    std::vector<TextRow> jobs{{context().expand(settings().xml_file), context().expand(settings().sheet_file),
                               context().expand(settings().output_file)}};
    if (settings().from_rows) jobs = result_texts(result, context().conventions(), 3, "XML file, style sheet, output");
    Tally tally(context());
    for (const TextRow& names : jobs) {
      if (tally.attempt([&] { transform(names, result); })) tally.count_done();
    }
    tally.report(result);
    result.counters.written = tally.done();
  }

 private:
  void transform(const TextRow& names, Result& result) const {
    Files& files = context().files();
    if (names[0].empty() || names[1].empty() || names[2].empty()) fail(ErrorKind::Invalid, "a file has no name");
    Source xml = Source::of_file(files.resolve(names[0]), context());
    const StyleSheet sheet(Source::of_file(files.resolve(names[1]), context()), settings().xslt, context());
    const auto target = choose_target(files.resolve(names[2]), settings().if_exists, context(),
                                      DatedName::masked("_yyyyddMM_hhmmssSSS", true));
    if (!target) return;
    StyleSheet::Arguments arguments;
    for (const XsltOptions::Parameter& parameter : settings().xslt.parameters) {
      arguments.insert(arguments.end(), {context().expand(parameter.name), context().expand(parameter.source)});
    }
    const std::string bytes = sheet.apply(std::move(xml), arguments, false, context());
    const auto sink = files.write(*target, {});
    sink->write(bytes);
    sink->finish();
    if (settings().adds_to_result) context().add_result_file(result, {.path = *target});
  }
};

}

SAMOVAR_ENTRY("XSLT", XsltEntry);

}
