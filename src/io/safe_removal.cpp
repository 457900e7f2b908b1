#include "samovar/sdk/safe_removal.h"

#include <algorithm>
#include <filesystem>

#include "io/descriptor.h"
#include "samovar/error.h"
#include "samovar/sdk/files.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

bool holds_reference(std::string_view text) {
  const auto encloses = [&](std::string_view open, std::string_view close) {
    const std::size_t start = text.find(open);
    return start != std::string_view::npos && text.find(close, start + open.size() + 1) != std::string_view::npos;
  };
  return encloses("${", "}") || encloses("%%", "%%");
}

bool becomes_empty(std::string_view text, const Context& context) {
  return !strip(text).empty() && strip(context.variables().expand(text)).empty();
}

}

std::string path_to_remove(std::string_view name, Context& context) {
  if (strip(name).empty()) fail(ErrorKind::Invalid, "nothing is removed, because the path is empty");
  if (holds_reference(name)) {
    fail(ErrorKind::Invalid, "nothing is removed at {}, because it holds a variable that is not set", quote(name));
  }
  std::string path = context.files().resolve(name);
  if (path == "/") fail(ErrorKind::Invalid, "nothing is removed at {}, because it is the root folder", quote(name));
  if (!path.starts_with('/')) fail(ErrorKind::Unsupported, "cannot remove {}: it is inside an archive", path);
  return path;
}

std::string path_to_remove(const VarText& name, Context& context) {
  std::string raw = name.raw;
  std::replace(raw.begin(), raw.end(), '\\', '/');
  for (const std::string_view part : split(raw, '/')) {
    if (becomes_empty(part, context)) {
      fail(ErrorKind::Invalid, "nothing is removed at {}, because {} is empty", quote(name.raw), part);
    }
  }
  return path_to_remove(context.expand(name), context);
}

std::string wildcard_to_remove(const VarText& wildcard, const Context& context) {
  if (becomes_empty(wildcard.raw, context)) {
    fail(ErrorKind::Invalid, "nothing is removed, because the wildcard {} is empty", quote(wildcard.raw));
  }
  return context.expand(wildcard);
}

bool is_link(const std::string& path) {
  std::error_code missing;
  return std::filesystem::is_symlink(path, missing);
}

bool is_behind_link(const std::string& folder, const std::string& path) {
  for (std::string above = parent_folder(path); above.size() > folder.size(); above = parent_folder(above)) {
    if (is_link(above)) return true;
  }
  return false;
}

bool name_one_file(const std::string& a, const std::string& b) {
  std::error_code missing;
  return std::filesystem::equivalent(a, b, missing);
}

void make_durable(const std::string& path) {
  sync_to_disk(path);
  sync_to_disk(parent_folder(path));
}

void remove_tree(const std::string& path) {
  std::error_code error;
  std::filesystem::remove_all(path, error);
  if (error) fail(ErrorKind::Io, "cannot delete {}: {}", path, error.message());
}

}
