#include <algorithm>
#include <cctype>
#include <charconv>
#include <filesystem>

#include "io/archive_path.h"
#include "samovar/error.h"
#include "samovar/sdk/files.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

bool is_archive_scheme(std::string_view scheme) {
  return scheme == "zip" || scheme == "jar" || scheme == "gz" || scheme == "tar" || scheme == "tgz" || scheme == "tbz2";
}

/// In lower case. One letter is a drive, not a scheme.
std::string scheme_of(std::string_view name) {
  const std::size_t colon = name.find(':');
  if (colon == std::string_view::npos || colon < 2) return {};
  std::string scheme = lower_ascii(name.substr(0, colon));
  if (scheme.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+-.") != std::string::npos) return {};
  const bool is_known = scheme == "file" || is_archive_scheme(scheme);
  const std::string_view rest = name.substr(colon + 1);
  return is_known || rest.starts_with('/') || rest.find("://") != std::string_view::npos ? scheme : std::string();
}

bool starts_with_drive(std::string_view path) {
  return path.size() >= 2 && std::isalpha(static_cast<unsigned char>(path[0])) != 0 && path[1] == ':' &&
         (path.size() == 2 || path[2] == '/');
}

std::string with_slashes(std::string_view name) {
  std::string path(name);
  std::replace(path.begin(), path.end(), '\\', '/');
  return path;
}

std::string unescaped(std::string_view address) {
  std::string path;
  for (std::size_t at = 0; at < address.size(); ++at) {
    const char* digits = address.data() + at + 1;
    unsigned char byte = 0;
    const bool is_escape = address[at] == '%' && at + 2 < address.size() &&
                           std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2 && byte != 0;
    path += is_escape ? static_cast<char>(byte) : address[at];
    at += is_escape ? 2 : 0;
  }
  return path;
}

/// The path in what follows "file:". Five slashes start a UNC path; four are "file:///" before an absolute path.
std::string path_in_address(std::string_view address) {
  const std::size_t slashes = std::min(address.find_first_not_of('/'), address.size());
  std::string path = unescaped(address.substr(slashes));
  if (slashes == 0 || starts_with_drive(path)) return path;
  return (slashes >= 4 ? "//" : "/") + path;
}

/// As in Kettle, ".." cancels the name before it even if that is a link.
std::string normalised(const std::string& absolute) {
  std::string path = std::filesystem::path(absolute).lexically_normal();
  while (path.size() > 1 && path.back() == '/') path.pop_back();
  return path;
}

/// Splits what follows an archive's scheme at the "!" before the entry.
std::pair<std::string_view, std::string_view> archive_and_entry(std::string_view rest) {
  std::size_t mark = rest.ends_with('!') ? rest.size() - 1 : rest.rfind("!/");
  if (mark == std::string_view::npos) mark = rest.rfind('!');
  if (mark == std::string_view::npos) return {rest, {}};
  return {rest.substr(0, mark), rest.substr(mark + 1)};
}

}

PathResolver::PathResolver(std::string base_directory, const std::vector<std::string>& maps)
    : base_directory_(std::move(base_directory)) {
  for (const std::string& map : maps) {
    const std::size_t equals = map.find('=');
    if (equals == std::string::npos || equals == 0 || equals + 1 == map.size()) {
      fail(ErrorKind::Invalid, "the path map {} should read like 'C:\\data=/srv/data'", quote(map));
    }
    std::string from = with_slashes(map.substr(0, equals));
    while (from.ends_with('/')) from.pop_back();
    maps_.emplace_back(std::move(from), map.substr(equals + 1));
  }
  std::stable_sort(maps_.begin(), maps_.end(),
                   [](const auto& a, const auto& b) { return a.first.size() > b.first.size(); });
}

std::string PathResolver::resolve(std::string_view name) const {
  if (name.empty()) fail(ErrorKind::Invalid, "the file name is empty");
  if (name.find('\0') != std::string_view::npos) fail(ErrorKind::Invalid, "{} is not a file name", quote(name));
  std::string path = with_slashes(name);
  const std::string scheme = scheme_of(path);
  if (is_archive_scheme(scheme)) {
    if (std::count(path.begin(), path.end(), ':') > 16) fail(ErrorKind::Invalid, "{} nests too deeply", quote(name));
    const auto [archive, entry] = archive_and_entry(std::string_view(path).substr(scheme.size() + 1));
    return ArchivePath{scheme, resolve(archive), {}}.root() + normalised("/" + unescaped(entry)).substr(1);
  }
  if (scheme == "file") {
    path = path_in_address(std::string_view(path).substr(scheme.size() + 1));
  } else if (!scheme.empty()) {
    // The rest of such an address often holds a password.
    fail(ErrorKind::Unsupported, "files at {}: addresses are not supported", scheme);
  }
  for (const auto& [from, to] : maps_) {
    if (equals_ignoring_case(std::string_view(path).substr(0, from.size()), from) &&
        (path.size() == from.size() || path[from.size()] == '/')) {
      return normalised(std::filesystem::path(base_directory_) / (to + path.substr(from.size())));
    }
  }
  if (starts_with_drive(path) || name.starts_with("\\\\")) {
    fail(ErrorKind::Invalid, "{} is a Windows path; say where it is on this machine with --map-path", quote(name));
  }
  return normalised(path.starts_with('/') ? path : base_directory_ + "/" + path);
}

std::optional<ArchivePath> ArchivePath::of(std::string_view path) {
  std::string scheme = scheme_of(path);
  if (!is_archive_scheme(scheme)) return {};
  const auto [archive, entry] = archive_and_entry(path.substr(scheme.size() + 1));
  return ArchivePath{std::move(scheme),
                     archive.starts_with("file:") ? path_in_address(archive.substr(5)) : std::string(archive),
                     std::string(entry.substr(entry.empty() ? 0 : 1))};
}

std::string file_address(std::string_view path) {
  if (!path.starts_with('/')) return std::string(path);
  std::string address = "file://";
  for (const char byte : path) address.append(1, byte).append(byte == '%' ? "25" : "");
  return address;
}

std::string_view short_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string_view file_extension(std::string_view path) {
  const std::string_view name = short_name(path);
  const std::size_t dot = name.rfind('.');
  return dot == std::string_view::npos || dot == 0 ? std::string_view() : name.substr(dot + 1);
}

std::string parent_folder(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  const bool is_root = slash == 0 || (!path.starts_with('/') && path.substr(0, slash).ends_with('!'));
  return std::string(path.substr(0, is_root ? slash + 1 : slash));
}

std::string child_path(std::string_view folder, std::string_view name) {
  return std::string(folder).append(folder.ends_with('/') ? "" : "/").append(name);
}

}
