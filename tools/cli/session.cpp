#include "cli/session.h"

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "cli/process.h"
#include "samovar/error.h"
#include "samovar/registry.h"
#include "samovar/sdk/strings.h"
#include "samovar/site.h"

namespace samovar::cli {
namespace {

struct LevelName {
  std::string_view code;
  LogLevel level;
  std::string_view description;
};

constexpr LevelName level_names[] = {{"Basic", LogLevel::Basic, "Basic"},
                                     {"Nothing", LogLevel::Nothing, "Nothing"},
                                     {"Error", LogLevel::Error, "Error"},
                                     {"Minimal", LogLevel::Minimal, "Minimal"},
                                     {"Detailed", LogLevel::Detailed, "Detailed"},
                                     {"Debug", LogLevel::Debug, "Debug"},
                                     {"Rowlevel", LogLevel::Rowlevel, "Row Level (very detailed)"}};

/// Case matters, and anything unknown means Basic (case level-unknown-means-basic).
const LevelName& find_level(std::string_view code) {
  for (const LevelName& name : level_names) {
    if (name.code == code) return name;
  }
  return level_names[0];
}

void check_whole_number(std::string_view option, const std::string& value) {
  if (value.empty() || parse_integer(value)) return;
  throw Exit(exit_code::unexpected, fmt::format("the option -{} needs a whole number, not {}", option, quote(value)));
}

PathResolver paths_from(std::string start, const EngineOptions& options) {
  return {std::move(start), with_site_maps(options.path_maps, options.variables)};
}

/// Reads the site's configuration and points the log where it asks for.
EngineOptions set_up_site(const CommandLine& command, Console& console, const Log& log) {
  EngineOptions options{.variables = site_variables(command.base_directory, log),
                        .plugin_directories = command.plugin_directories,
                        .path_maps = command.path_maps,
                        .memory = command.memory,
                        .log_sink = log.sink(),
                        .log_level = log.level()};
  options.base_directory = options.variables.get("user.dir");
  if (command.batch_rows != 0) options.batch_rows = command.batch_rows;

  if (options.variables.is_on("KETTLE_DISABLE_CONSOLE_LOGGING")) console.silence();
  if (const std::string& file = command.log_file.empty() ? command.old_log_file : command.log_file; !file.empty()) {
    console.add_file(paths_from(options.base_directory, options).resolve(file));
  }
  check_whole_number("maxloglines", command.max_log_lines);
  check_whole_number("maxlogtimeout", command.max_log_timeout);
  return options;
}

}

Session::Session(const Program& program, CommandLine command, std::shared_ptr<Console> console)
    : program_(program),
      command_(std::move(command)),
      console_(std::move(console)),
      log_(console_, find_level(command_.level).level, std::string(program.subject)),
      engine_(set_up_site(command_, *console_, log_)),
      resolver_(paths_from(engine_.options().base_directory, engine_.options())),
      files_(resolver_, engine_.registry(), nullptr) {
  if (!command_.level.empty()) {
    const LevelName& level = find_level(command_.level);
    if (level.code != command_.level) log_.warning(fmt::format("there is no level {}", quote(command_.level)));
    log_.print(LogLevel::Minimal, "Logging is at level : {}", level.description);
  }
  if (command_.version) log_.write(LogLevel::Basic, "Samovar version " SAMOVAR_VERSION);
  log_.write(LogLevel::Minimal, "Start of run.");
  for (const std::string& warning : command_.warnings) log_.warning(warning);
}

std::string Session::resolve_argument(const std::string& name) const {
  const std::filesystem::path start = std::filesystem::current_path() / command_.initial_directory;
  return paths_from(start, engine_.options()).resolve(name);
}

void Session::set_parameters(const std::function<bool(const std::string&, const std::string&)>& set) const {
  for (const auto& [name, value] : command_.parameters) {
    // A variable may give the same value to a flow that declares no such parameter, as etlauto arranges.
    if (set(name, value) || engine_.options().variables.find(name) == value) continue;
    log_.warning(fmt::format("the {} declares no parameter {}, so it is not set", program_.flow_kind, quote(name)));
  }
}

void Session::answer_listparam(const std::vector<Parameter>& parameters) const {
  if (!command_.list_parameters) return;
  for (const Parameter& parameter : parameters) {
    const auto given = std::find_if(command_.parameters.begin(), command_.parameters.end(),
                                    [&](const auto& entry) { return entry.first == parameter.name; });
    print_line(fmt::format(
        "Parameter: {}={}{} : {}", parameter.name, given == command_.parameters.end() ? "" : given->second,
        parameter.default_value.empty() ? "" : ", default=" + parameter.default_value, parameter.description));
  }
  throw Exit(exit_code::not_loaded);
}

void print_line(std::string_view line) {
  std::puts(std::string(line).c_str());
  std::fflush(stdout);
}

int run_program(const Program& program, int argc, char** argv, int (*run)(Session& session)) {
  prepare_process();
  const auto console = std::make_shared<Console>();
  try {
    CommandLine command = parse_command_line(program, {argv + 1, argv + argc});
    if (command.log_format == "json") console->use_json();
    Session session(program, std::move(command), console);
    return run(session);
  } catch (const std::exception& error) {
    // Why nothing ran is told at every level.
    if (*error.what() != '\0') console->write({LogLevel::Error, program.subject, error.what()});
    const auto* exit = dynamic_cast<const Exit*>(&error);
    return exit != nullptr ? exit->code() : exit_code::unexpected;
  }
}

}
