#include "samovar/site.h"

#include <pwd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "samovar/error.h"
#include "samovar/sdk/properties.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

/// The first of these environment variables that is not empty, else `fallback`.
std::string environment(std::initializer_list<const char*> names, const char* fallback = "") {
  for (const char* name : names) {
    const char* value = std::getenv(name);
    if (value != nullptr && *value != '\0') return value;
  }
  return fallback;
}

/// Java asks the user database and ignores HOME, unless the user is not in it.
void add_user(Variables& variables) {
  std::array<char, 4096> texts{};
  passwd entry{};
  passwd* user = nullptr;
  getpwuid_r(getuid(), &entry, texts.data(), texts.size(), &user);
  variables.set("user.name", user != nullptr ? user->pw_name : "?");
  variables.set("user.home", user != nullptr ? user->pw_dir : environment({"HOME"}, "?"));
}

/// A name such as "de_DE.UTF-8" counts only if that locale is installed, as in Java.
void add_locale(Variables& variables) {
  std::string name = environment({"LC_ALL", "LC_CTYPE", "LANG"});
  locale_t locale = name.find('_') == std::string::npos ? nullptr : newlocale(LC_CTYPE_MASK, name.c_str(), nullptr);
  if (locale != nullptr) freelocale(locale);
  name = locale != nullptr ? name.substr(0, name.find_first_of(".@")) : "en_US";
  variables.set("user.language", name.substr(0, name.find('_')));
  variables.set("user.country", name.substr(name.find('_') + 1));
}

Variables java_properties(const std::string& directory) {
  utsname system{};
  uname(&system);
  Variables variables;
  variables.set("file.encoding", "UTF-8");
  variables.set("file.separator", "/");
  variables.set("java.io.tmpdir", "/tmp");
  variables.set("line.separator", "\n");
  variables.set("os.arch", system.machine == std::string_view("x86_64") ? "amd64" : system.machine);
  variables.set("os.name", system.sysname);
  variables.set("os.version", system.release);
  variables.set("path.separator", ":");
  variables.set("user.dir", directory);
  add_user(variables);
  add_locale(variables);
  return variables;
}

/// If `text` reads "<prefix>name=value", sets that variable.
void add_if_prefixed(Variables& variables, std::string_view prefix, std::string_view text) {
  if (!text.starts_with(prefix)) return;
  text.remove_prefix(prefix.size());
  const std::size_t equals = text.find('=');
  variables.set(text.substr(0, equals), equals == std::string_view::npos ? "" : text.substr(equals + 1));
}

void add_environment(Variables& variables) {
  std::istringstream java_options(environment({"OPT"}) + " " + environment({"PENTAHO_DI_JAVA_OPTIONS"}));
  for (std::string word; java_options >> word;) add_if_prefixed(variables, "-D", word);
  for (const char* name : {"KETTLE_HOME", "KETTLE_REPOSITORY", "KETTLE_USER", "KETTLE_PASSWORD",
                           "KETTLE_PLUGIN_PACKAGES", "KETTLE_LOG_SIZE_LIMIT", "KETTLE_JNDI_ROOT"}) {
    if (const std::string value = environment({name}); !value.empty()) variables.set(name, value);
  }
  for (char** entry = environ; *entry != nullptr; ++entry) add_if_prefixed(variables, "SAMOVAR_VAR_", *entry);
}

void add_kettle_properties(Variables& variables, const Variables& java, const Log& log) {
  const auto file = find_configuration(variables, "kettle.properties");
  if (!file) return;
  for (const auto& [key, value] : parse_latin1_properties(file->bytes, file->path)) {
    const auto present = variables.find(key);
    if (!present) {
      variables.set(key, variables.expand(value));
    } else if (present != value && present == java.find(key)) {
      log.warning(fmt::format("{} cannot change {}: set it with -D in PENTAHO_DI_JAVA_OPTIONS", file->path, key));
    }
  }
}

}

Variables site_variables(const std::string& base_directory, const Log& log) {
  std::error_code error;
  const auto directory = std::filesystem::canonical(base_directory + (base_directory.empty() ? "." : "/."), error);
  if (error) fail(ErrorKind::Io, "cannot use {} as the base directory: {}", quote(base_directory), error.message());
  const Variables java = java_properties(directory);
  Variables variables = java;
  add_environment(variables);
  add_kettle_properties(variables, java, log);
  return variables;
}

std::string kettle_directory(const Variables& variables) {
  const std::string home = variables.get("KETTLE_HOME");
  return std::filesystem::path(variables.get("user.dir")) / (home.empty() ? variables.get("user.home") : home) /
         ".kettle";
}

std::vector<std::string> with_site_maps(std::vector<std::string> maps, const Variables& variables) {
  const std::string more = variables.get("SAMOVAR_MAP_PATH");
  for (const std::string_view map : split(more, ';')) {
    if (!strip(map).empty()) maps.emplace_back(strip(map));
  }
  return maps;
}

std::optional<ConfigurationFile> read_configuration(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(std::fopen(path.c_str(), "re"), &std::fclose);
  if (!stream && (errno == ENOENT || errno == ENOTDIR)) return std::nullopt;
  if (!stream) fail_with_errno("cannot open " + path);
  ConfigurationFile file{path, {}};
  std::array<char, 4096> block{};
  while (const std::size_t size = std::fread(block.data(), 1, block.size(), stream.get())) {
    file.bytes.append(block.data(), size);
  }
  if (std::ferror(stream.get()) != 0) fail_with_errno("cannot read " + path);
  return file;
}

std::optional<ConfigurationFile> find_configuration(const Variables& variables, std::string_view name) {
  auto file = read_configuration(fmt::format("{}/{}", variables.get("user.dir", "."), name));
  return file ? file : read_configuration(fmt::format("{}/{}", kettle_directory(variables), name));
}

}
