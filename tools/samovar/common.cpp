#include "common.h"

#include <algorithm>

#include "cli/session.h"
#include "samovar/error.h"
#include "samovar/expr/unicode.h"
#include "samovar/registry.h"
#include "samovar/sdk/strings.h"
#include "samovar/site.h"

namespace samovar::cli {
namespace {

std::pair<std::string, std::string> name_and_value(const std::string& setting) {
  const std::size_t equals = setting.find('=');
  if (equals == std::string::npos) fail(ErrorKind::Invalid, "--param needs NAME=VALUE");
  return {setting.substr(0, equals), setting.substr(equals + 1)};
}

/// For absolute paths of this machine, which need no plugin.
struct PlainFiles {
  PathResolver resolver{"/", {}};
  Registry no_plugins{{}, {}};
  Files files{resolver, no_plugins, nullptr};
};

}

EngineOptions engine_options(const SiteOptions& site) {
  EngineOptions options{.variables = site_variables(site.base_directory),
                        .plugin_directories = site.plugin_directories,
                        .path_maps = site.path_maps};
  options.base_directory = options.variables.get("user.dir");
  static_cast<void>(PathResolver(options.base_directory, with_site_maps(site.path_maps, options.variables)));
  for (const std::string& setting : site.parameters) {
    const auto [name, value] = name_and_value(setting);
    options.variables.set(name, value);
  }
  return options;
}

void set_parameters(Execution& run, const SiteOptions& site) {
  for (const std::string& setting : site.parameters) {
    const auto [name, value] = name_and_value(setting);
    run.set_parameter(name, value);
  }
}

bool is_job(const XmlDocument& document) { return equals_ignoring_case(document.root().name(), "job"); }

std::string absolute_path(const fs::path& path) { return fs::absolute(path).lexically_normal(); }

std::vector<fs::path> files_below(const fs::path& folder) {
  std::vector<fs::path> paths;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) paths.push_back(entry.path());
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

std::string read_file(const fs::path& path) {
  constexpr std::size_t limit = std::size_t{256} << 20;
  return PlainFiles().files.read_all(absolute_path(path), limit);
}

void write_file(const fs::path& path, std::string_view bytes) {
  const PlainFiles plain;
  const auto sink = plain.files.write(absolute_path(path), {.create_folders = true});
  sink->write(bytes);
  sink->finish();
}

std::string printable(std::string_view text) {
  std::string shown;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    if (const std::size_t named = std::string_view("\n\r\t").find(letter); named != std::string_view::npos) {
      shown += {'\\', "nrt"[named]};
    } else if (byte < ' ' || byte == 0x7F) {
      shown += fmt::format("\\x{:02x}", byte);
    } else {
      shown += letter;
    }
  }
  return shown;
}

std::string counted(std::size_t number, std::string_view noun) {
  return fmt::format("{} {}{}", number, noun, number == 1 ? "" : "s");
}

void print_table(const Table& table, std::size_t heading_rows) {
  std::vector<std::size_t> widths;
  for (const auto& row : table) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], utf16_length(printable(row[column])));
    }
  }
  const auto print_row = [&](const std::vector<std::string>& row) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::string cell = printable(row[column]);
      line += cell + std::string(widths[column] + 2 - utf16_length(cell), ' ');
    }
    print_line(line.substr(0, line.find_last_not_of(' ') + 1));
  };
  std::vector<std::string> rule;
  rule.reserve(widths.size());
  for (const std::size_t width : widths) rule.emplace_back(width, '-');
  for (std::size_t index = 0; index < table.size(); ++index) {
    print_row(table[index]);
    if (index + 1 == heading_rows) print_row(rule);
  }
}

}
