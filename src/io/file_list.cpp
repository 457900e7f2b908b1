#include "samovar/sdk/file_list.h"

#include <algorithm>
#include <array>

#include "io/archive_path.h"
#include "samovar/sdk/calendar.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/date_mask.h"
#include "samovar/sdk/encoding.h"
#include "samovar/sdk/flow.h"
#include "samovar/sdk/regex.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

std::optional<Regex> pattern_of(const std::string& wildcard) {
  return wildcard.empty() ? std::nullopt : std::optional(Regex(wildcard));
}

/// Returns whether anything matched.
bool add_matches(const std::string& folder, const FileSpec& spec, Context& context, std::vector<FileInfo>& files) {
  const auto wanted = pattern_of(context.expand(spec.wildcard));
  const auto unwanted = pattern_of(context.expand(spec.exclude));
  const std::size_t before = files.size();
  for (FileInfo& file : context.files().list(folder, spec.subfolders)) {
    if (spec.kinds == (file.is_folder() ? FileSpec::Kinds::Files : FileSpec::Kinds::Folders)) continue;
    const std::string_view name = short_name(file.path);
    if ((!wanted || wanted->matches(name)) && !(unwanted && unwanted->matches(name))) files.push_back(std::move(file));
  }
  std::stable_sort(files.begin(), files.end(), [](const FileInfo& a, const FileInfo& b) { return a.path < b.path; });
  return files.size() > before;
}

struct FileField {
  VarText FileFields::*name;
  Type type;
  int length;
  Value (*value)(const FileInfo& file);
};

constexpr std::array<FileField, 8> file_fields{{
    {&FileFields::short_name, Type::String, 100, [](const FileInfo& file) { return Value(short_name(file.path)); }},
    {&FileFields::extension, Type::String, 100, [](const FileInfo& file) { return Value(file_extension(file.path)); }},
    {&FileFields::folder, Type::String, 100, [](const FileInfo& file) { return Value(parent_folder(file.path)); }},
    {&FileFields::size, Type::Integer, 9, [](const FileInfo& file) { return Value(file.size); }},
    {&FileFields::hidden, Type::Boolean, -1, [](const FileInfo& file) { return Value(file.is_hidden()); }},
    {&FileFields::modified, Type::Date, -1, [](const FileInfo& file) { return Value::of_date(file.modified); }},
    {&FileFields::uri, Type::String, 100, [](const FileInfo& file) { return Value(file_address(file.path)); }},
    {&FileFields::root_uri, Type::String, 100, [](const FileInfo& file) { return Value(root_address(file.path)); }},
}};

}

void FileSpec::declare(Options& options) {
  options.add("name", name, "A file, or a folder to search.", "FILENAME|FILE_PATH");
  options.add("filemask", wildcard, "A regular expression for the short names wanted from the folder.",
              "FILEMASK|FILE_INCLUDE_MASK");
  options.add("exclude_filemask", exclude, "A regular expression for the short names to leave out.",
              "EXCLUDE_FILEMASK|FILE_EXCLUDE_MASK");
  options.add("file_required", required, "Whether it is an error if this line finds nothing.", "FILE_REQUIRED");
  options.add("include_subfolders", subfolders, "Whether the folders inside are searched too.",
              "INCLUDE_SUBFOLDERS|FILE_INCLUDE_SUBFOLDERS");
}

void declare_file_list(Options& options, std::vector<FileSpec>& files) {
  options.parallel_list("file", "name", files, "The files to read.");
}

void FileList::require_all() const {
  if (!missing.empty()) {
    fail(ErrorKind::Io, "required files are missing or cannot be read: {}", join(missing, ", "));
  }
}

FileList list_files(const std::vector<FileSpec>& specs, Context& context) {
  FileList list;
  for (const FileSpec& spec : specs) {
    const std::string name = context.expand(spec.name);
    if (name.empty()) continue;
    const FileInfo named = context.files().info(context.files().resolve(name));
    // A file that exists but cannot be read stays in the list, so that reading it fails and its rows are not lost.
    bool is_found = named.exists() && (named.readable || !spec.required);
    if (is_found && named.is_folder()) {
      is_found = add_matches(named.path, spec, context, list.files);
    } else if (is_found) {
      list.files.push_back(named);
    }
    if (!is_found && spec.required) list.missing.push_back(named.path);
  }
  return list;
}

void FileFields::declare(Options& options) {
  options.add("shortFileFieldName", short_name, "A field for the file's short name.",
              "FILE_SHORT_FILE_FIELDNAME|SHORT_FILE_FIELDNAME");
  options.add("extensionFieldName", extension, "A field for the file's extension.", "FILE_EXTENSION_FIELDNAME");
  options.add("pathFieldName", folder, "A field for the file's folder.", "FILE_PATH_FIELDNAME");
  options.add("sizeFieldName", size, "A field for the file's size in bytes.", "FILE_SIZE_FIELDNAME");
  options.add("hiddenFieldName", hidden, "A field that tells whether the file is hidden.", "FILE_HIDDEN_FIELDNAME");
  options.add("lastModificationTimeFieldName", modified, "A field for the time of the file's last change.",
              "FILE_LAST_MODIFICATION_FIELDNAME|FILE_MODIFICATION_FIELDNAME");
  options.add("uriNameFieldName", uri, "A field for the file's address.", "FILE_URI_FIELDNAME|FILE_URI_NAME_FIELDNAME");
  options.add("rootUriNameFieldName", root_uri, "A field for the root of that address.", "FILE_ROOT_URI_FIELDNAME");
}

void FileFields::add_to(RowMeta& fields, const Context& context, Type size_type) const {
  for (const FileField& field : file_fields) {
    if (strip((this->*field.name).raw).empty()) continue;
    const Type type = field.name == &FileFields::size ? size_type : field.type;
    fields.add({.name = context.expand(this->*field.name),
                .type = type,
                .length = field.length,
                .mask = type == Type::Integer ? default_mask(type, context.conventions()) : ""});
  }
}

Row FileFields::values(const FileInfo& file, Type size_type) const {
  Row row;
  for (const FileField& field : file_fields) {
    if (strip((this->*field.name).raw).empty()) continue;
    if (field.type == Type::String) path_as_text(file.path);
    const bool is_size_as_text = field.name == &FileFields::size && size_type == Type::String;
    row.push_back(is_size_as_text ? Value(std::to_string(file.size)) : field.value(file));
  }
  return row;
}

const std::string& path_as_text(const std::string& path) {
  const std::size_t valid = valid_utf8_size(path);
  if (valid < path.size()) {
    fail(ErrorKind::Data, "the name of the file that starts with {} is not UTF-8; rename it",
         quote(path.substr(0, valid)));
  }
  return path;
}

std::string root_address(std::string_view path) {
  const auto inside = ArchivePath::of(path);
  return inside ? inside->root() : "file:///";
}

void add_result_file(StepContext& context, const std::string& path, std::string comment) {
  context.flow().add_result_file({.path = path, .comment = std::move(comment)});
}

void OutputNaming::declare(Options& options) {
  options.add("file/extention", extension, "The extension, which is added after a dot.", "EXTENSION");
  options.add("file/add_date", add_date, "Whether the name gets the date, as _yyyyMMdd.", "INC_DATE_IN_FILENAME");
  options.add("file/add_time", add_time, "Whether the name gets the time, as _HHmmss.", "INC_TIME_IN_FILENAME");
  options.add("file/SpecifyFormat", use_mask, "Whether a mask gives date and time instead.",
              "SPECIFY_DATE_FORMAT|SPEFICY_FORMAT");
  options.add("file/date_time_format", mask, "The mask for date and time in the name.", "DATE_FORMAT");
  options.add("file/split", add_copy, "Whether the name gets the number of the step's copy.", "INC_STEPNR_IN_FILENAME");
  options.add("file/haspartno", add_partition, "Whether the name gets the partition.", "INC_PARTNR_IN_FILENAME");
}

OutputNamer::OutputNamer(const OutputNaming& naming, const StepContext& context)
    : extension_(context.expand(naming.extension)) {
  std::string mask = std::string(naming.add_date ? "_yyyyMMdd" : "") + (naming.add_time ? "_HHmmss" : "");
  if (naming.use_mask && !naming.mask.empty()) mask = naming.mask;
  if (!mask.empty()) suffix_ = DateMask(mask, context.conventions()).format(current_millis());
  if (naming.add_copy) suffix_ += "_" + std::to_string(context.copy());
  // Kettle spells out the missing partition of a step that is not partitioned.
  if (naming.add_partition) suffix_ += "_" + (context.partition_id().empty() ? "null" : context.partition_id());
  if (!extension_.empty()) extension_.insert(0, ".");
}

std::string OutputNamer::stem(std::string_view name, std::optional<std::int64_t> split) const {
  return std::string(name) + suffix_ + (split ? "_" + std::to_string(*split) : "");
}

}
