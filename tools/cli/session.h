#pragma once

#include <functional>
#include <memory>

#include "cli/command_line.h"
#include "cli/console.h"
#include "samovar/engine.h"
#include "samovar/sdk/files.h"
#include "samovar/trans_meta.h"

namespace samovar::cli {

/// One call of pan or kitchen: its command line, its log, and an engine set up for the site.
class Session {
 public:
  /// Logs the start of the run.
  Session(const Program& program, CommandLine command, std::shared_ptr<Console> console);

  const Program& program() const { return program_; }
  const CommandLine& command() const { return command_; }
  Console& console() { return *console_; }
  /// Under the program's name.
  const Log& log() const { return log_; }
  Engine& engine() { return engine_; }
  /// Relative paths start from the base directory.
  const PathResolver& resolver() const { return resolver_; }
  /// For a file named on the command line: a relative path starts from the caller's directory.
  std::string resolve_argument(const std::string& name) const;
  /// What is written through it is final.
  const Files& files() const { return files_; }

  /// Hands each -param to `set`, with a warning for those that it does not know.
  void set_parameters(const std::function<bool(const std::string& name, const std::string& value)>& set) const;
  /// If -listparam was given, prints the parameters and throws Exit.
  void answer_listparam(const std::vector<Parameter>& parameters) const;

 private:
  const Program& program_;
  CommandLine command_;
  std::shared_ptr<Console> console_;
  Log log_;
  Engine engine_;
  PathResolver resolver_;
  Files files_;
};

/// Prints a line that is an answer, not a part of the log.
void print_line(std::string_view line);

/// All of a program's `main`: sets up the process and a session, calls `run`, and reports whatever is thrown.
int run_program(const Program& program, int argc, char** argv, int (*run)(Session& session));

}
