#include "transfer.h"

#include <unistd.h>

#include <cerrno>

#include "samovar/sdk/file_target.h"
#include "samovar/sdk/safe_removal.h"

namespace samovar {
namespace {

/// Spoon saves a local path as "EMPTY_SOURCE_URL-0-/data".
void drop_marker(std::string& name, std::string_view marker) {
  if (name.starts_with(marker)) name.erase(0, name.find('-', marker.size()) + 1);
}

}

void TransferLine::declare(Options& options) {
  options.add("source_filefolder", source, "A file, or a folder whose content is meant.");
  options.add("destination_filefolder", destination, "Where it goes.");
  options.add("wildcard", wildcard, "For a folder, a regular expression that a file's name must match.");
  drop_marker(source.raw, "EMPTY_SOURCE_URL-");
  drop_marker(destination.raw, "EMPTY_DEST_URL-");
}

std::string Transfer::target_of(const std::string& path) const {
  if (!is_to_folder) return destination;
  return child_path(destination, source.is_folder() ? path_below(source.path, path) : short_name(path));
}

void TransferSettings::declare(Options& options) {
  list.declare(options);
  subfolders.declare(options);
  options.add("destination_is_a_file", destination_is_file, "Whether a destination names the file, not its folder.");
  options.add("create_destination_folder", creates_folder, "Whether to create a missing destination folder.");
  options.add("add_result_filesname", adds_to_result, "Whether the new files join the result files.");
}

std::vector<TransferLine> TransferSettings::lines(const Result& result, const Context& context) const {
  std::vector<TransferLine> all = list.lines(result, context);
  std::erase_if(all, [&](const TransferLine& line) {
    if (line.source.empty() != line.destination.empty()) {
      context.log().warning(fmt::format("the line with {} lacks a source or a destination, and is skipped",
                                        quote(line.source.raw + line.destination.raw)));
    }
    return line.source.empty() || line.destination.empty();
  });
  return all;
}

Transfer TransferSettings::prepare(const TransferLine& line, Context& context, bool removes_source) const {
  Transfer transfer;
  transfer.source =
      existing(removes_source ? path_to_remove(line.source, context) : path_of(line.source, context), context);
  if (transfer.source.is_folder()) {
    if (destination_is_file) transfer.misfit = transfer.source.path + " is a folder, but the destination is a file";
    transfer.wildcard = context.expand(line.wildcard);
  }
  transfer.destination = path_of(line.destination, context);
  transfer.is_to_folder = !destination_is_file || context.files().info(transfer.destination).is_folder();
  require_folder(transfer.is_to_folder ? transfer.destination : parent_folder(transfer.destination), creates_folder,
                 context);
  return transfer;
}

void require_distinct(const std::string& source, const std::string& target) {
  if (name_one_file(source, target)) fail(ErrorKind::Io, "{} and its destination {} are the same file", source, target);
}

void Mover::move(const std::string& source, const std::string& target) {
  require_distinct(source, target);
  if (targets_.contains(target)) {
    fail(ErrorKind::Io, "cannot move {} to {}: another file has just been moved there", source, target);
  }
  context_.files().create_folders(parent_folder(target));
  context_.files().move(source, target);
  targets_.insert(target);
  context_.log().print(LogLevel::Detailed, "Moved {} to {}", source, target);
}

void remove_if_empty(const std::string& folder) {
  if (rmdir(folder.c_str()) != 0 && errno != ENOTEMPTY && errno != EEXIST) fail_with_errno("cannot delete " + folder);
}

}
