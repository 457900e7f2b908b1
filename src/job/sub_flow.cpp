#include "samovar/sdk/sub_flow.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "samovar/execution.h"
#include "samovar/sdk/context.h"
#include "samovar/sdk/files.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

using Kind = FlowReference::Kind;
using Parts = std::vector<std::string>;

/// The names in a repository path. ".." cannot climb above the root.
Parts parts_of(std::string path) {
  std::replace(path.begin(), path.end(), '\\', '/');
  Parts parts;
  for (const std::string_view part : split(path, '/')) {
    if (part == ".." && !parts.empty()) parts.pop_back();
    if (!part.empty() && part != "." && part != "..") parts.emplace_back(part);
  }
  return parts;
}

bool is_in_entry(const FlowReference& reference) {
  return reference.kind == Kind::TransInEntry || reference.kind == Kind::JobInEntry;
}

/// In a reference, the folders of the job and of the transformation are both the caller's own. Only the file name of
/// an entry, in a run without a repository, takes them as they are.
Variables variables_for(const FlowReference& reference, const FlowMeta& caller, Variables variables) {
  const FlowSource& own = caller.source;
  if (own.file.empty() || (is_in_entry(reference) && own.repository_root.empty() && !reference.file.empty()))
    return variables;
  const std::string folder =
      own.repository_directory.empty() ? file_address(parent_folder(own.file)) : own.repository_directory;
  for (const char* name : {"Internal.Job.Filename.Directory", "Internal.Transformation.Filename.Directory"})
    variables.set(name, folder);
  return variables;
}

/// Which of its options counts, where a file has both a name and a file name.
bool goes_by_name(const FlowReference& reference, bool has_repository) {
  if (reference.name.empty()) return false;
  if (reference.file.empty() || (is_in_entry(reference) && has_repository)) return true;
  return reference.method.starts_with("rep_") && reference.kind != Kind::JobInEntry;
}

/// Tries one place after another, and remembers them for the message.
class Search {
 public:
  Search(const FlowMeta& caller, const Files& files, bool is_job)
      : caller_(caller), files_(files), extension_(is_job ? ".kjb" : ".ktr") {}

  FlowSource by_file(const std::string& name) {
    if (!in_repository(name)) at(files_.resolve(name));
    return found(name);
  }

  FlowSource by_name(const std::string& path) {
    const bool is_address = path.find(':') != std::string::npos;
    if (!in_repository(path) && (is_address || root().empty())) {
      const bool is_there = at(files_.resolve(with_extension(path)));
      if (!is_there && !is_address) near_caller(parts_of(with_extension(path)));
    }
    return found(path);
  }

 private:
  const std::string& root() const { return caller_.source.repository_root; }

  std::string with_extension(const std::string& path) const {
    return lower_ascii(path).ends_with(extension_) ? path : path + extension_;
  }

  bool at(std::string path) {
    if (std::find(tried_.begin(), tried_.end(), path) != tried_.end()) return false;
    tried_.push_back(path);
    if (files_.info(path).kind != FileInfo::Kind::File) return false;
    found_ = {.file = std::move(path), .repository_root = root()};
    return true;
  }

  bool in_repository(const std::string& path) {
    if (root().empty() || path.find("://") != std::string::npos) return false;
    Parts parts = parts_of(with_extension(path));
    if (!at(child_path(root(), join(parts, "/")))) return false;
    parts.pop_back();
    found_.repository_directory = "/" + join(parts, "/");
    return true;
  }

  /// Looks for the root of the repository that the files were once in.
  void near_caller(const Parts& parts) {
    if (caller_.source.file.empty()) return;
    const std::string folder = parent_folder(caller_.source.file);
    const auto below = [&](const std::string& top) { return at(child_path(top, join(parts, "/"))); };

    const Parts saved =
        parts_of(std::string(caller_.document.root().text(caller_.is_job ? "directory" : "info/directory")));
    const std::string own = "/" + join(saved, "/");
    if (!saved.empty() && folder.ends_with(own) && below(folder.substr(0, folder.size() - own.size() + 1))) return;

    std::string top = folder;
    for (std::size_t level = 0; level <= std::max(saved.size(), parts.size() - 1); ++level) {
      if (below(top)) return;
      top = parent_folder(top);
    }
  }

  FlowSource found(const std::string& what) const {
    if (!found_.file.empty()) return found_;
    fail(ErrorKind::Invalid, "cannot find the {} {}: there is no file {}",
         extension_ == ".kjb" ? "job" : "transformation", quote(what), join(tried_, " or "));
  }

  const FlowMeta& caller_;
  const Files& files_;
  std::string extension_;
  std::vector<std::string> tried_;
  FlowSource found_;
};

/// A run's parsed sub-files. Their bytes are compared, since a loop can rewrite a file within one tick of its clock.
template <class Meta>
class ParsedFlows {
 public:
  /// Calls `on_new` before it parses.
  Meta get(const FlowSource& source, std::string bytes, const std::function<void()>& on_new) {
    const std::string key = source.repository_directory + ':' + source.file;
    const std::lock_guard lock(mutex_);
    const auto known = parsed_.find(key);
    if (known != parsed_.end() && known->second.first == bytes) return known->second.second;
    on_new();
    Meta meta = Meta::from_string(bytes, source);
    if ((bytes_parsed_ += bytes.size()) > max_bytes) {
      parsed_.clear();
      bytes_parsed_ = bytes.size();
    }
    parsed_.insert_or_assign(key, std::pair(std::move(bytes), meta));
    return meta;
  }

 private:
  static constexpr std::size_t max_bytes = std::size_t{8} << 20;

  std::mutex mutex_;
  std::map<std::string, std::pair<std::string, Meta>> parsed_;
  std::size_t bytes_parsed_ = 0;
};

template <class Meta>
Meta load(const FlowReference& reference, Context& context, const std::string& cache_key) {
  Execution& run = context.execution();
  const FlowSource source = find_flow(reference, run.flow(), context.variables(), context.files());
  const bool is_guess = source.repository_root.empty() && goes_by_name(reference, false);
  return run.root().shared<ParsedFlows<Meta>>(cache_key)->get(
      source, context.files().read_all(source.file, XmlDocument::max_bytes),
      [&] { context.log().print(is_guess ? LogLevel::Basic : LogLevel::Detailed, "Using the file {}", source.file); });
}

}

FlowSource find_flow(const FlowReference& reference, const FlowMeta& caller, const Variables& variables,
                     const Files& files) {
  const Variables scope = variables_for(reference, caller, variables);
  Search search(caller, files, reference.is_job());
  if (goes_by_name(reference, !caller.source.repository_root.empty())) {
    const std::string directory = scope.expand(reference.directory.raw);
    const std::string name = scope.expand(reference.name.raw);
    return search.by_name(directory.empty() ? name : directory + "/" + name);
  }
  if (!reference.file.empty()) return search.by_file(scope.expand(reference.file.raw));
  if (reference.object_id.empty())
    fail(ErrorKind::Invalid, "it names no {}", reference.is_job() ? "job" : "transformation");
  if (parse_integer(reference.object_id)) {
    fail(ErrorKind::Unsupported, "it names its flow only by the id {} in a database repository", reference.object_id);
  }
  return search.by_name(reference.object_id);
}

TransMeta load_sub_trans(const FlowReference& reference, Context& context) {
  return load<TransMeta>(reference, context, "parsed transformations");
}

JobMeta load_sub_job(const FlowReference& reference, Context& context) {
  return load<JobMeta>(reference, context, "parsed jobs");
}

}
