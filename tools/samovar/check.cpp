#include "samovar/check.h"

#include <algorithm>
#include <map>
#include <set>

#include "cli/markup.h"
#include "cli/session.h"
#include "common.h"
#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar::cli {
namespace {

/// The flows' absolute paths, and how the user would spell them.
class Subjects {
 public:
  explicit Subjects(const std::vector<std::string>& arguments) {
    for (const std::string& argument : arguments) {
      if (!fs::is_directory(argument)) {
        add(argument);
        continue;
      }
      for (const fs::path& file : files_below(argument)) {
        const std::string extension = lower_ascii(file.extension().string());
        if (extension == ".ktr" || extension == ".kjb") add(file);
      }
    }
    if (paths_.empty()) fail(ErrorKind::Invalid, "there is no .ktr or .kjb file in {}", join(arguments, " or "));
  }

  const std::vector<std::string>& paths() const { return paths_; }
  const std::string& name_of(const std::string& path) const {
    const auto given = names_.find(path);
    return given != names_.end() ? given->second : path;
  }

 private:
  void add(const fs::path& file) { names_.try_emplace(paths_.emplace_back(absolute_path(file)), file); }

  std::vector<std::string> paths_;
  std::map<std::string, std::string> names_;
};

std::string_view severity(const Problem& problem) { return problem.is_error ? "error" : "warning"; }

void print_json(const std::string& name, const std::vector<Problem>& problems) {
  std::vector<std::string> items;
  items.reserve(problems.size());
  for (const Problem& problem : problems) {
    items.push_back(JsonObject()
                        .text("severity", severity(problem))
                        .text("kind", kind_name(problem.kind))
                        .text("step", problem.step)
                        .text("message", problem.message)
                        .finish());
  }
  print_line(JsonObject().text("file", name).json("problems", json_array(items)).finish());
}

void print_text(const std::string& name, const std::vector<Problem>& problems) {
  if (!problems.empty()) print_line(printable(name));
  for (const Problem& problem : problems) {
    print_line(printable(fmt::format("  {} [{}] {}{}{}", severity(problem), kind_name(problem.kind), problem.step,
                                     problem.step.empty() ? "" : ": ", problem.message)));
  }
}

/// What an error has in common with others that the same remedy would cure.
std::string obstacle(const Problem& problem) {
  switch (problem.kind) {
    case Problem::Kind::Unsupported: return problem.message;
    case Problem::Kind::Invalid: return "the file cannot be loaded";
    case Problem::Kind::Graph: return "a hop or START is missing";
    case Problem::Kind::Field: return "a step does not fit its fields";
    case Problem::Kind::SubFile: return "a sub-file is missing or has errors";
    default: return "an option has a bad value";
  }
}

void print_summary(const std::vector<CheckedFile>& files) {
  constexpr std::size_t most_obstacles = 10;
  std::size_t ready = 0;
  std::size_t with_warnings = 0;
  std::map<std::string, std::set<std::string>> blocked;
  for (const CheckedFile& file : files) {
    ready += file.has_errors() ? 0 : 1;
    with_warnings += file.has_errors() || file.problems.empty() ? 0 : 1;
    for (const Problem& problem : file.problems) {
      if (problem.is_error) blocked[obstacle(problem)].insert(file.path);
    }
  }
  const bool is_alone = ready == files.size() && with_warnings == 0;
  print_line(fmt::format("{}{} of {} ready{}.", is_alone ? "" : "\n", ready, counted(files.size(), "file"),
                         with_warnings > 0 ? fmt::format(", {} of them with warnings", with_warnings) : ""));

  std::vector<std::pair<std::size_t, std::string>> ranked;
  ranked.reserve(blocked.size());
  for (const auto& [what, paths] : blocked) ranked.emplace_back(paths.size(), what);
  std::stable_sort(ranked.begin(), ranked.end(), [](const auto& a, const auto& b) { return a.first > b.first; });
  ranked.resize(std::min(ranked.size(), most_obstacles));
  if (!ranked.empty()) print_line("What blocks the most:");
  Table table;
  for (const auto& [count, what] : ranked) table.push_back({"", counted(count, "file"), what});
  print_table(table, 0);
}

}

int check(const CheckOptions& options, const SiteOptions& site) {
  const Subjects subjects(options.paths);
  Engine engine(engine_options(site));
  std::vector<CheckedFile> files = check_files(engine, subjects.paths());
  for (CheckedFile& file : files) {
    if (options.errors_only) std::erase_if(file.problems, [](const Problem& problem) { return !problem.is_error; });
    (options.as_json ? print_json : print_text)(subjects.name_of(file.path), file.problems);
  }
  if (!options.as_json) print_summary(files);
  return std::any_of(files.begin(), files.end(), [](const CheckedFile& file) { return file.has_errors(); }) ? 1 : 0;
}

}
