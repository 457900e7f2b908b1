#include "flow_test.h"

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <set>

#include "cli/process.h"
#include "cli/row_json.h"
#include "samovar/job.h"
#include "samovar/sdk/file_selection.h"
#include "samovar/sdk/properties.h"
#include "samovar/sdk/strings.h"
#include "samovar/trans.h"

namespace samovar::cli {
namespace {

struct Definition {
  std::string flow;
  std::vector<Property> settings;
  std::vector<Property> watched;  ///< A result's name, and its step.
  std::set<std::string> ignored_fields;
  std::string ignored_files;
  bool is_unordered = false;
  std::string failure;  ///< A part of the message, if the run must fail.

  explicit Definition(const fs::path& file) {
    for (const Property& property : parse_properties(read_file(file), file)) take(property.key, property.value);
    if (flow.empty()) fail(ErrorKind::Invalid, "{} names no flow", test_file);
  }

  void take(const std::string& key, const std::string& value) {
    const std::string suffix = key.substr(key.find('.') + 1);
    if (key == "flow") {
      flow = strip(value);
    } else if (key.starts_with("param.")) {
      settings.push_back({suffix, value});
    } else if (key.starts_with("rows.") && suffix.find('/') == std::string::npos) {
      watched.push_back({suffix, value});
    } else if (key == "ignore_fields") {
      for (const std::string_view name : split(value, ',')) ignored_fields.insert(lower_ascii(strip(name)));
    } else if (key == "ignore_files") {
      ignored_files = value;
    } else if (key == "unordered") {
      is_unordered = is_yes(strip(value));
    } else if (key == "fails_with") {
      failure = value;
    } else {
      fail(ErrorKind::Invalid, "{} has the unknown key {}", test_file, quote(key));
    }
  }
};

/// A temporary copy of a test's inputs. Links become files, so that the run cannot write through them.
class Scratch {
 public:
  Scratch() : folder_(fs::canonical(fs::temp_directory_path()) / "samovar-test-XXXXXX") {
    if (mkdtemp(folder_.data()) == nullptr) fail_with_errno("cannot create " + folder_);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
  }

  const std::string& folder() const { return folder_; }

  void copy_from(const fs::path& source) const {
    for (const fs::directory_entry& entry : fs::directory_iterator(source)) {
      const fs::path name = entry.path().filename();
      if (name != expected_folder) fs::copy(entry.path(), folder_ / name, fs::copy_options::recursive);
    }
    fs::create_directory(fs::path(folder_) / "out");
  }

  void add_changes(const fs::path& source, const Wildcard& wildcard, Results& results) const {
    for (const fs::path& file : files_below(folder_)) {
      const fs::path name = file.lexically_relative(folder_);
      if (!wildcard.admits(name.string())) continue;
      std::string bytes = read_file(file);
      if (!fs::is_regular_file(source / name) || read_file(source / name) != bytes)
        results["files" / name] = std::move(bytes);
    }
  }

 private:
  std::string folder_;
};

/// One step's rows as lines of JSON, after a line with its fields.
class RowLog {
 public:
  explicit RowLog(const Definition& test) : test_(test) {}

  void add(std::size_t copy, const Batch& batch) {
    const std::lock_guard lock(mutex_);
    if (!batch.empty() && rows_by_copy_.empty()) fields_ = json_fields(batch.fields()) + "\n";
    for (Row& row : watched_rows(batch)) {
      for (std::size_t index = 0; index < row.size(); ++index) {
        if (test_.ignored_fields.contains(lower_ascii(batch.fields()[index].name))) row[index] = {};
      }
      rows_by_copy_[copy].push_back(json_row(row) + "\n");
    }
  }

  std::string text() const {
    std::vector<std::string> lines;
    for (const auto& [copy, rows] : rows_by_copy_) lines.insert(lines.end(), rows.begin(), rows.end());
    if (test_.is_unordered) std::sort(lines.begin(), lines.end());
    return fields_ + join(lines, "");
  }

 private:
  const Definition& test_;
  std::mutex mutex_;
  std::string fields_;
  std::map<std::size_t, std::vector<std::string>> rows_by_copy_;
};

/// Returns why the run failed, if it did.
std::optional<std::string> failure_of(Execution& run, const SiteOptions& site) {
  set_parameters(run, site);
  const SignalWatch watch({.stop = [&](int /*signal*/) { run.stop(); }});
  try {
    const Result& result = run.run();
    if (result.success) return {};
    return result.error ? result.error->what() : "the result is false";
  } catch (const Error& error) {
    return error.what();
  }
}

std::optional<std::string> run_flow(const std::string& file, const Definition& test, const SiteOptions& site,
                                    Results& results) {
  Engine engine(engine_options(site));
  const XmlDocument document = read_flow_file(file);
  if (is_job(document)) {
    if (!test.watched.empty()) fail(ErrorKind::Invalid, "only a transformation's rows can be compared");
    Job job(engine, JobMeta(document, {.file = file}));
    return failure_of(job, site);
  }
  std::map<std::string, RowLog> logs;
  Trans trans(engine, TransMeta(document, {.file = file}));
  for (const Property& watched : test.watched) {
    RowLog& log = logs.try_emplace(watched.key, test).first->second;
    trans.on_rows(watched.value, [&log](std::size_t copy, const Batch& batch) { log.add(copy, batch); });
  }
  std::optional<std::string> failure = failure_of(trans, site);
  for (const auto& [name, log] : logs) {
    // How far each step came before a failure is a matter of timing.
    if (!failure) results[fmt::format("rows/{}.jsonl", name)] = log.text();
  }
  return failure;
}

}

Results run_flow_test(const fs::path& folder, SiteOptions site) {
  const Definition test(folder / test_file);
  const Scratch scratch;
  scratch.copy_from(folder);

  Variables own;
  own.set("TEST_DIR", scratch.folder());
  site.base_directory = scratch.folder();
  site.parameters.push_back("TEST_DIR=" + scratch.folder());
  for (const Property& setting : test.settings)
    site.parameters.push_back(setting.key + "=" + own.expand(setting.value));

  const bool is_inside = *fs::path(test.flow).lexically_normal().begin() != "..";
  const std::string file = absolute_path((is_inside ? fs::path(scratch.folder()) : folder) / test.flow);
  Results results;
  const std::optional<std::string> failure = run_flow(file, test, site, results);
  if (failure && (test.failure.empty() || failure->find(test.failure) == std::string::npos)) {
    fail(ErrorKind::Failure, "the run failed: {}", *failure);
  }
  if (!failure && !test.failure.empty()) fail(ErrorKind::Failure, "the run succeeded, but should have failed");
  scratch.add_changes(folder, Wildcard({}, test.ignored_files), results);
  return results;
}

}
