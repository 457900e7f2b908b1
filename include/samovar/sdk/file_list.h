#pragma once

#include <string>
#include <vector>

#include "samovar/column.h"
#include "samovar/sdk/context.h"
#include "samovar/sdk/files.h"

/// What the steps that read or write files by name have in common.
namespace SAMOVAR_API samovar {

/// One line of a step's list of files.
struct FileSpec {
  enum class Kinds { Files, Folders, Both };

  VarText name{};
  VarText wildcard{};
  VarText exclude{};
  bool required = false;
  bool subfolders = false;
  Kinds kinds = Kinds::Files;

  void declare(Options& options);
};

/// The list under <file>, as nearly all readers save it.
void declare_file_list(Options& options, std::vector<FileSpec>& files);

struct FileList {
  std::vector<FileInfo> files;
  /// The required names that do not exist, cannot be read, or are folders in which nothing matched.
  std::vector<std::string> missing;

  /// Throws an Io error that lists `missing`, if there are any.
  void require_all() const;
};

/// In Kettle's order: named files as listed, but each folder sorts all that has been found so far by path. Wildcards
/// are regular expressions on the whole short name. The root of a zip: address is a folder. Expands variables.
FileList list_files(const std::vector<FileSpec>& specs, Context& context);

/// The names of the optional fields that tell which file a row came from. An empty name leaves the field out.
struct FileFields {
  VarText short_name{};
  VarText extension{};
  VarText folder{};
  VarText size{};
  VarText hidden{};
  VarText modified{};
  VarText uri{};
  VarText root_uri{};

  void declare(Options& options);
  /// Adds the chosen fields, in the order above. The size is a String in Text file input, and elsewhere an Integer.
  void add_to(RowMeta& fields, const Context& context, Type size_type = Type::String) const;
  /// Their values for a file, in the same order.
  Row values(const FileInfo& file, Type size_type = Type::String) const;
};

/// A path for a String field. A name on disk may be any bytes: this throws a Data error if they are not UTF-8.
const std::string& path_as_text(const std::string& path);

/// "file:///", or for a path in an archive "zip:file:///data/a.zip!/".
std::string root_address(std::string_view path);

/// Adds a file to the result of the step's run, for the job's later entries.
void add_result_file(StepContext& context, const std::string& path, std::string comment);

/// The parts that a writer adds to a file's name. `declare` suits the steps that save them as Text file output does.
struct OutputNaming {
  VarText extension{};
  bool add_date = false;
  bool add_time = false;
  bool use_mask = false;  ///< `mask` replaces date and time.
  std::string mask{};
  bool add_copy = false;
  bool add_partition = false;

  void declare(Options& options);
};

/// Builds the names of a step copy's files, all with the time at which it was made.
class OutputNamer {
 public:
  OutputNamer(const OutputNaming& naming, const StepContext& context);

  /// "name_20240601_083000_copy_partition_split", not yet resolved.
  std::string stem(std::string_view name, std::optional<std::int64_t> split = {}) const;
  /// With its dot, or empty.
  const std::string& extension() const { return extension_; }

 private:
  std::string suffix_;
  std::string extension_;
};

}
