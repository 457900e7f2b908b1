#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "cli/process.h"
#include "commands.h"
#include "console.h"

namespace {

using samovar::etlauto::Command;
using samovar::etlauto::Given;

CLI::Option* declare(CLI::App& app, const std::string& word, Given& given) {
  if (word == "JOB") return app.add_option(word, given.job, "A job, as SYS.JOB");
  if (word == "DATE" || word == "--date") return app.add_option(word, given.date, "A business date, as YYYY-MM-DD");
  if (word == "FROM") return app.add_option(word, given.from, "The first business date");
  if (word == "TO") return app.add_option(word, given.to, "The last business date");
  if (word == "FILE") return app.add_option(word, given.file, "A YAML file of definitions");
  if (word == "STATUS") return app.add_option(word, given.status, "Ready or Done");
  if (word == "EVENT") return app.add_option(word, given.number, "An event's number");
  if (word == "--session") return app.add_option(word, given.number, "A run's number, instead of the latest");
  if (word == "--downstream") return app.add_flag(word, given.downstream, "Also run the jobs that follow");
  if (word == "--dry-run") return app.add_flag(word, given.dry_run, "Only show what would change");
  if (word == "--all") return app.add_flag(word, given.all, "Also those that are acknowledged or closed");
  if (word == "USER") return app.add_option(word, given.user, "A user of the console");
  if (word == "ROLE") return app.add_option(word, given.role, "viewer or operator");
  if (word == "NAME") return app.add_option(word, given.name, "What the token is for");
  if (word == "--days") return app.add_option(word, given.days, "How long it lasts")->capture_default_str();
  if (word == "--stdin") return app.add_flag(word, given.from_stdin, "Read the password from standard input instead");
  throw std::logic_error("no argument is named " + word);
}

}

int main(int argc, char** argv) {
  samovar::cli::prepare_process();
  CLI::App app("Runs warehouse jobs by business date. AUTO_HOME names the site.", "etlauto");
  app.set_version_flag("--version", SAMOVAR_VERSION);
  app.require_subcommand(1);
  Given given;
  std::vector<Command> commands = samovar::etlauto::commands();
  for (const Command& command : samovar::etlauto::account_commands()) commands.push_back(command);
  for (const Command& command : commands) {
    CLI::App* subcommand = app.add_subcommand(command.name, command.help);
    for (const std::string_view word : command.words) {
      const bool is_bracketed = word.starts_with('[');
      declare(*subcommand, std::string(is_bracketed ? word.substr(1, word.size() - 2) : word), given)
          ->required(!is_bracketed && !word.starts_with('-'));
    }
    subcommand->callback([&given, run = command.run] { run(given); });
  }
  try {
    app.parse(argc, argv);
    if (std::fflush(stdout) != 0) throw std::runtime_error("cannot write the output");
    return 0;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const std::exception& error) {
    fmt::print(stderr, "etlauto: {}\n", error.what());
    return 1;
  }
}
