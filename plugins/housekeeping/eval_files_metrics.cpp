#include "samovar/sdk/entry.h"
#include "samovar/sdk/file_selection.h"
#include "samovar/sdk/order_test.h"
#include "samovar/sdk/success_condition.h"

namespace samovar {
namespace {

enum class Source { List, ResultFiles, ResultRows };
enum class Measure { Size, Count };
/// In bytes.
enum class Scale { Bytes = 1, Kilobytes = 1 << 10, Megabytes = 1 << 20, Gigabytes = 1 << 30 };

struct MeasuredPath {
  MaskedPath place;
  Subfolders subfolders;

  void declare(Options& options) {
    place.declare(options);
    options.add("include_subFolders", subfolders.included, "Whether to look in subfolders too.");
  }
};

struct FilesMetricsSettings {
  Source source = Source::List;
  std::vector<MeasuredPath> listed;
  VarText result_wildcard;
  VarText path_field;
  VarText wildcard_field;
  VarText subfolders_field;
  Measure measure = Measure::Size;
  Scale scale = Scale::Bytes;
  OrderTest test;

  void declare(Options& options) {
    options.choice(
        "source_files", source,
        {{"files", Source::List}, {"filenamesresult", Source::ResultFiles}, {"previousresult", Source::ResultRows}},
        "Whether to measure the listed paths, the result files, or the paths in the result rows.");
    options.list("fields/field", listed, "The paths.");
    options.add("result_filenames_wildcard", result_wildcard, "A regular expression on a result file's name.");
    options.add("result_field_file", path_field, "The result rows' field with the path.");
    options.add("result_field_wildcard", wildcard_field, "Their field with the wildcard.");
    options.add("result_field_includesubfolders", subfolders_field, "Their field that says Y to look in subfolders.");
    options.choice("evaluation_type", measure, {{"size", Measure::Size}, {"count", Measure::Count}},
                   "Whether to add up sizes or count files.");
    options.choice("scale", scale,
                   {{"bytes", Scale::Bytes},
                    {"kbytes", Scale::Kilobytes},
                    {"mbytes", Scale::Megabytes},
                    {"gbytes", Scale::Gigabytes}},
                   "The unit of sizes, in powers of 1024.");
    test.declare(options);
  }
};

class FilesMetrics : public JobEntry<FilesMetricsSettings> {
 public:
  static constexpr EntryTraits traits{
      .title = "Evaluate files metrics",
      .summary = "Tests the number or the total size of files. A missing path has none, and counts as an error."};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    Tally tally(context());
    if (settings().source == Source::ResultFiles) {
      add_result_files(result);
    } else {
      for (const MeasuredPath& line : lines(result)) tally.attempt([&] { add_line(line); });
    }
    tally.report(result);
    const int unit = settings().measure == Measure::Size ? static_cast<int>(settings().scale) : 1;
    result.success = settings().test.holds(static_cast<double>(total_) / unit, OrderTest::read_number, context());
  }

 private:
  void add(const FileInfo& file) { total_ += settings().measure == Measure::Size ? file.size : 1; }

  void add_line(const MeasuredPath& line) {
    const FileInfo source = existing(path_of(line.place.path, context()), context());
    for (const FileInfo& file : line.place.select(source, line.subfolders.to_read(), context())) add(file);
  }

  void add_result_files(const Result& result) {
    const Wildcard wildcard(context().expand(settings().result_wildcard));
    for (const ResultFile& listed : result.files) {
      const FileInfo file = context().files().info(listed.path);
      if (file.exists() && wildcard.admits(short_name(file.path))) add(file);
    }
  }

  std::vector<MeasuredPath> lines(const Result& result) const {
    if (settings().source == Source::List) {
      if (settings().listed.empty()) fail(ErrorKind::Invalid, "no path is listed");
      return settings().listed;
    }
    const auto values = [&](const VarText& field) {
      return result_field(result, context().conventions(), context().expand(field));
    };
    const std::vector<std::string> paths = values(settings().path_field);
    const auto optional_values = [&](const VarText& field) {
      return context().expand(field).empty() ? std::vector<std::string>(paths.size()) : values(field);
    };
    const std::vector<std::string> wildcards = optional_values(settings().wildcard_field);
    const std::vector<std::string> depths = optional_values(settings().subfolders_field);
    std::vector<MeasuredPath> rows(paths.size());
    for (std::size_t row = 0; row < rows.size(); ++row)
      rows[row] = {{{paths[row]}, {wildcards[row]}}, {is_yes(depths[row])}};
    return rows;
  }

  std::int64_t total_ = 0;
};

}
}

SAMOVAR_ENTRY("EVAL_FILES_METRICS", samovar::FilesMetrics);
