#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "commands.h"
#include "samovar/execution.h"

namespace samovar::cli {

namespace fs = std::filesystem;

/// As pan would have them, with the parameters among the variables. Nothing is logged.
EngineOptions engine_options(const SiteOptions& site);
/// Gives each of the run's parameters the value that `engine_options` took from the command line.
void set_parameters(Execution& run, const SiteOptions& site);

bool is_job(const XmlDocument& document);
std::string absolute_path(const fs::path& path);
/// The files in and below a folder, sorted. Links to folders are not followed.
std::vector<fs::path> files_below(const fs::path& folder);
std::string read_file(const fs::path& path);
/// Makes the missing folders, and replaces the file whole or not at all.
void write_file(const fs::path& path, std::string_view bytes);

/// With control characters spelled out, so that a file's text cannot steer the terminal.
std::string printable(std::string_view text);
/// "1 file", "2 files".
std::string counted(std::size_t number, std::string_view noun);

using Table = std::vector<std::vector<std::string>>;
/// In columns, with a rule below the first `heading_rows`.
void print_table(const Table& table, std::size_t heading_rows);

}
