#include "remote.h"

#include <algorithm>
#include <map>

#include "samovar/sdk/strings.h"
#include "wire_text.h"

namespace samovar {
namespace {

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  for (std::string_view line : split(text, '\n')) {
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (!line.empty()) lines.push_back(line);
  }
  return lines;
}

/// For a line of a long listing, in the manner of Unix or of Windows.
bool shows_folder(std::string_view line) {
  return line.starts_with('d') || (!line.starts_with('-') && line.find(" <DIR> ") != std::string_view::npos);
}

/// Long listings have no standard, so a line counts for the longest known name that it ends with.
std::vector<std::string> without_folders(std::string_view names, const std::vector<std::string_view>& long_lines) {
  enum class Seen { Not, AsFolder, AsFile };
  std::map<std::string_view, Seen> seen;
  for (const std::string_view name : lines_of(names)) seen.try_emplace(name.substr(name.starts_with("./") ? 2 : 0));
  for (const std::string_view line : long_lines) {
    auto found = seen.end();
    for (std::size_t at = line.find(' '); at != std::string_view::npos && found == seen.end();
         at = line.find(' ', at)) {
      found = seen.find(line.substr(++at));
    }
    if (found != seen.end() && found->second != Seen::AsFile) {
      found->second = shows_folder(line) ? Seen::AsFolder : Seen::AsFile;
    }
  }
  std::vector<std::string> files;
  for (const auto& [name, as] : seen) {
    if (as != Seen::AsFolder && name != "." && name != "..") files.emplace_back(name);
  }
  return files;
}

}

Remote::Remote(const char* protocol, Server server, Context& context)
    : server_(std::move(server)), context_(context), session_(protocol, &context) {}

std::vector<std::string> Remote::files_in(const std::string& folder) {
  const std::string long_listing = listing(folder, false);
  const std::vector<std::string_view> lines = lines_of(long_listing);
  // Some servers refuse to list the names of a folder that has no files.
  if (std::all_of(lines.begin(), lines.end(),
                  [](auto line) { return shows_folder(line) || line.starts_with("total "); })) {
    return {};
  }
  return without_folders(listing(folder, true), lines);
}

std::string Remote::listing(const std::string& folder, bool only_names) {
  prepare("list", folder);
  session_.set(CURLOPT_DIRLISTONLY, only_names ? 1L : 0L);
  return server_.charset.decode(session_.finish(), "the listing of " + quote(folder));
}

void Remote::download(const std::string& folder, const std::string& name, const std::string& target) {
  prepare("get", folder, plain_name(name));
  const auto sink = context_.files().write(target, {});
  copy_bytes(session_, *sink, &context_);
  sink->finish();
  context_.log().print(LogLevel::Detailed, "Got {}", target);
}

void Remote::upload(std::unique_ptr<ByteSource> source, const std::string& folder, const std::string& name,
                    bool creates_folder) {
  prepare("put", folder, plain_name(name));
  session_.set(CURLOPT_UPLOAD, 1L);
  session_.set(CURLOPT_FTP_CREATE_MISSING_DIRS, creates_folder ? 1L : 0L);
  session_.set_upload(as_sent(std::move(source)));
  session_.finish();
  context_.log().print(LogLevel::Detailed, "Put {}", remote_path(folder, name));
}

const std::string& Remote::plain_name(const std::string& name) {
  // Kettle's file names may use the backslash as a separator.
  if (name.empty() || name == "." || name == ".." || name.find_first_of("/\\") != std::string::npos) {
    fail(ErrorKind::Data, "{} is not the name of a file directly in the folder", quote(name));
  }
  return one_line(name, "a remote file's name");
}

void Remote::prepare(std::string_view verb, const std::string& folder, const std::string& name) {
  const std::string path = remote_path(one_line(folder, "a remote folder's name"), name);
  const std::string encoded = server_.charset.encode(path);
  std::vector<std::string> parts;
  for (const std::string_view part : split(encoded, '/')) parts.push_back(percent_encoded(part));
  session_.prepare(server_.origin + (path.starts_with('/') ? server_.root : server_.home) + join(parts, "/"),
                   server_.link, fmt::format("{} {} on {}", verb, quote(path.empty() ? "." : path), server_.origin));
  session_.set(CURLOPT_PATH_AS_IS, 1L);  // ".." is for the server to follow
  set_options();
}

void Remote::run_commands(CURLoption when, const std::vector<std::string>& commands) {
  std::vector<std::string> encoded;
  encoded.reserve(commands.size());
  for (const std::string& command : commands)
    encoded.push_back(server_.charset.encode(one_line(command, "a remote name")));
  session_.set(CURLOPT_NOBODY, 1L);
  session_.set_lines(when, encoded);
  session_.finish();
}

std::string remote_path(const std::string& folder, const std::string& name) {
  return folder + (folder.empty() || folder.ends_with('/') ? "" : "/") + name;
}

void LoginSettings::declare(Options& options) {
  options.add("servername", host, "The server's host.");
  options.add("serverport|port", port, "Its port, if not the usual one.");
  options.add("username", user, "The user to log in as.");
  options.add("password", password, "That user's password.");
}

}
