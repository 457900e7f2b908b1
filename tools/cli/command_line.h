#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "cli/program.h"

namespace samovar::cli {

/// The options of pan and kitchen. An option that was not given is empty, false or 0.
struct CommandLine {
  std::string file, initial_directory;
  std::string repository, directory, flow_name, export_file, export_zip;
  bool no_repository = false, list_repositories = false, list_directories = false, list_flows = false;
  std::string level, log_file, old_log_file, max_log_lines, max_log_timeout;
  bool list_parameters = false, safe_mode = false, metrics = false, version = false;
  std::vector<std::pair<std::string, std::string>> parameters;
  /// Whatever is not an option, in order.
  std::vector<std::string> arguments;

  std::string capture_file, checkpoint_file, lock_file, base_directory;
  std::vector<std::string> path_maps, plugin_directories, report_files;
  std::string log_format;
  std::size_t timeout_seconds = 0, memory = 0, batch_rows = 0;

  /// About likely slips, to be logged. They hold no values, since one may be a password.
  std::vector<std::string> warnings;
};

/// Reads the words after the program's name in any of Kettle's spellings, or as --option. Throws Exit for a bad command
/// line, and after printing the usage or the version.
CommandLine parse_command_line(const Program& program, std::vector<std::string> words);

}
