#include "parser.h"
#include "samovar/sdk/file_selection.h"
#include "samovar/sdk/result_files.h"
#include "samovar/sdk/success_condition.h"

namespace samovar::xml {
namespace {

enum class Listed { All, WellFormed, Malformed };

struct WellFormedSettings {
  LineList<MaskedPath> sources;
  Subfolders subfolders;
  SuccessCondition condition;
  Listed listed = Listed::All;

  void declare(Options& options) {
    sources.declare(options);
    subfolders.declare(options);
    condition.declare(options, "nr_errors_less_than");
    options.choice("resultfilenames", listed,
                   {{"all_filenames", Listed::All},
                    {"only_well_formed_filenames", Listed::WellFormed},
                    {"only_bad_formed_filenames", Listed::Malformed}},
                   "Which files are added to the result.");
  }
};

class WellFormedEntry final : public JobEntry<WellFormedSettings> {
 public:
  static constexpr EntryTraits traits{
      .title = "Check if XML file is well formed",
      .summary = "Is true if files are XML. A wildcard is matched against a file's whole address."};

  using JobEntry::JobEntry;

  void run(Result& result) override {
    Tally tally(settings().condition, context());
    ResultFileAdder result_files(result, context());
    std::int64_t malformed = 0;
    const auto check = [&](const std::string& path) {
      const auto list_unless = [&](Listed left_out) {
        if (settings().listed != left_out) result_files.add(path);
      };
      try {
        EventParser().parse(Source::of_file(path, context()));
      } catch (const Error&) {
        ++malformed;
        list_unless(Listed::WellFormed);
        throw;
      }
      tally.count_done();
      list_unless(Listed::Malformed);
    };
    for (const MaskedPath& line : settings().sources.lines(result, context())) {
      tally.attempt([&] {
        for (const std::string& path : files_of(line)) tally.attempt([&] { check(path); });
      });
    }
    tally.report(result);
    if (result.success) result.counters.errors = 0;
    result.counters.written = tally.done();
    result.counters.rejected = malformed;
  }

 private:
  std::vector<std::string> files_of(const MaskedPath& line) const {
    if (line.path.empty()) fail(ErrorKind::Invalid, "a file or folder has no name");
    const FileInfo source = existing(path_of(line.path, context()), context());
    const Wildcard wildcard(source.is_folder() ? context().expand(line.wildcard) : "");
    std::vector<std::string> paths;
    for (const FileInfo& file : select_files(source, Wildcard(), settings().subfolders.to_read(), context())) {
      if (wildcard.admits(file_address(file.path))) paths.push_back(file.path);
    }
    return paths;
  }
};

}

SAMOVAR_ENTRY("XML_WELL_FORMED", WellFormedEntry);

}
