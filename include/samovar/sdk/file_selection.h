#pragma once

#include <optional>

#include "samovar/sdk/context.h"
#include "samovar/sdk/files.h"
#include "samovar/sdk/regex.h"
#include "samovar/sdk/result_texts.h"

/// How job entries choose the files that they work on.
namespace SAMOVAR_API samovar {

/// Two regular expressions on a whole name. An empty one does not restrict.
class Wildcard {
 public:
  explicit Wildcard(std::string_view include = {}, std::string_view exclude = {});

  bool admits(std::string_view name) const { return (!include_ || include_->matches(name)) && !excludes(name); }
  bool excludes(std::string_view name) const { return exclude_ && exclude_->matches(name); }

 private:
  std::optional<Regex> include_;
  std::optional<Regex> exclude_;
};

/// The options <wildcard> and <wildcardexclude>.
struct WildcardSettings {
  VarText include{};
  VarText exclude{};

  /// `subject` is what they are matched against, such as "a file's name".
  void declare(Options& options, std::string_view subject);
  Wildcard compile(const Context& context) const { return Wildcard(context.expand(include), context.expand(exclude)); }
};

/// Expands and resolves a file name.
std::string path_of(const VarText& name, Context& context);
/// Throws an Io error if the path does not exist.
FileInfo existing(const std::string& path, Context& context);
/// "b/c" for the path "/a/b/c" below the folder "/a".
std::string_view path_below(std::string_view folder, std::string_view path);

/// How far to look below a folder. Whatever deletes or moves stays out of linked folders, which may lie anywhere.
enum class Descent { None, RealFolders, AllFolders };

/// Files and folders, sorted by path. A subfolder that cannot be read is an error, but RealFolders only warns of it.
std::vector<FileInfo> list_below(const std::string& folder, Descent descent, Context& context);
/// A file itself, whatever the wildcard; of a folder, the files whose short names match; of a missing path, nothing.
std::vector<FileInfo> select_files(const FileInfo& source, const Wildcard& wildcard, Descent descent, Context& context);

/// The option <include_subfolders>.
struct Subfolders {
  bool included = false;

  void declare(Options& options) { options.add("include_subfolders", included, "Whether to look in subfolders too."); }
  Descent to_read() const { return included ? Descent::AllFolders : Descent::None; }
  Descent to_remove() const { return included ? Descent::RealFolders : Descent::None; }
};

/// An entry's list under <fields>, for which the result rows may stand in. A Line declares its options, says how many
/// fields a row needs in `columns` and what they mean in `meaning`, and is made from a row by `of`.
template <class Line>
struct LineList {
  bool from_rows = false;
  std::vector<Line> listed{};

  void declare(Options& options) {
    options.add(
        "arg_from_previous", from_rows,
        "Whether the result rows replace the list. Their first fields are: " + std::string(Line::meaning) + ".");
    options.list("fields/field", listed, "What to work on, in order.");
  }

  std::vector<Line> lines(const Result& result, const Context& context) const {
    if (!from_rows) return listed;
    std::vector<Line> lines;
    for (const TextRow& row : result_texts(result, context.conventions(), Line::columns, Line::meaning)) {
      lines.push_back(Line::of(row));
    }
    return lines;
  }
};

/// The commonest Line.
struct MaskedPath {
  static constexpr std::size_t columns = 2;
  static constexpr std::string_view meaning = "path, wildcard";

  VarText path{};
  VarText wildcard{};

  void declare(Options& options);
  static MaskedPath of(const TextRow& row) { return {{row[0]}, {row[1]}}; }
  /// The files that `source`, which is this line's path, stands for.
  std::vector<FileInfo> select(const FileInfo& source, Descent descent, Context& context) const {
    return select_files(source, Wildcard(source.is_folder() ? context.expand(wildcard) : ""), descent, context);
  }
};

}
