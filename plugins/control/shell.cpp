#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "samovar/sdk/entry_log.h"
#include "samovar/sdk/files.h"
#include "samovar/sdk/numbered_arguments.h"
#include "samovar/sdk/process.h"
#include "samovar/sdk/result_texts.h"
#include "samovar/sdk/resumable_rows.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

struct ShellSettings {
  bool is_inline = false;
  VarText script;
  VarText file;
  VarText folder;
  std::vector<VarText> arguments;
  bool takes_rows = false;
  bool per_row = false;
  LogFileSettings log_file;

  void declare(Options& options) {
    options.add("insertScript", is_inline, "Whether to run `script` instead of a file.");
    options.add("script", script, "The text of the script. The values of its variables become part of that text.");
    options.add("filename", file, "The script's file, which need not be executable.");
    options.add("work_directory", folder, "The folder in which the script runs.");
    declare_numbered_arguments(options, arguments);
    options.add("arg_from_previous", takes_rows, "Whether the values of the result rows are the arguments instead.");
    options.add("exec_per_row", per_row, "Whether to run once for each result row, until a run fails.");
    log_file.declare(options);
  }
};

std::string with_unix_line_ends(std::string_view text) {
  std::string converted;
  char last = 0;
  for (const char byte : text) {
    if (byte != '\n' || last != '\r') converted += byte == '\r' ? '\n' : byte;
    last = byte;
  }
  return converted;
}

/// A temporary copy of a script, which only its owner can read, since variables may have put secrets in it.
class ScriptFile {
 public:
  ScriptFile(std::string_view text, Context& context)
      : path_(
            child_path(context.files().resolve(context.variables().get("java.io.tmpdir", "/tmp")), "samovar-XXXXXX")) {
    const int file = mkstemp(path_.data());
    if (file < 0) fail_with_errno("cannot create a script in " + parent_folder(path_) + " (java.io.tmpdir)");
    const bool is_whole = write(file, text.data(), text.size()) == static_cast<ssize_t>(text.size());
    if (close(file) != 0 || !is_whole) {
      unlink(path_.c_str());
      fail(ErrorKind::Io, "cannot write the script {} (java.io.tmpdir)", path_);
    }
  }
  ScriptFile(const ScriptFile&) = delete;
  ScriptFile& operator=(const ScriptFile&) = delete;
  ~ScriptFile() { unlink(path_.c_str()); }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

/// The program of the "#!" line, with its one argument. Starting it directly works in a folder mounted noexec too.
std::vector<std::string> interpreter_of(std::string_view script) {
  const std::string_view line = script.starts_with("#!") ? strip(script.substr(2, script.find('\n') - 2)) : "";
  if (line.empty()) return {"/bin/sh"};
  const std::size_t blank = line.find_first_of(" \t");
  if (blank == std::string_view::npos) return {std::string(line)};
  return {std::string(line.substr(0, blank)), std::string(strip(line.substr(blank)))};
}

/// The quotes are part of the argument; no shell reads them. Pinned by shell-arguments-from-result-rows.
std::string with_literal_quotes(const std::string& value) {
  if (value.empty()) return "'";
  const bool gets_quotes = value.find('\'') == std::string::npos && value.find_first_of(" =") != std::string::npos;
  return gets_quotes ? "'" + value + "'" : value;
}

class Shell : public JobEntry<ShellSettings> {
 public:
  static constexpr EntryTraits traits{
      .title = "Shell",
      .summary = "Runs a script with the variables in its environment, and is true if its exit status is 0."};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    const EntryLog log(settings().log_file, context());
    try {
      run_all(result, log.log());
    } catch (const Error&) {
      log.finish(result);
      throw;
    }
    log.finish(result);
  }

 private:
  static constexpr std::size_t largest_script = std::size_t{64} << 20;
  /// Linux starts no program whose environment holds a longer text.
  static constexpr std::size_t longest_variable = (std::size_t{128} << 10) - 2;

  void run_all(Result& result, const Log& log) const {
    const std::vector<TextRow> runs = arguments_of_runs(result);
    if (runs.empty()) return;
    const std::string text = with_unix_line_ends(script_text());
    const ScriptFile script(text, context());
    Command command{.environment = environment()};
    const std::string folder = context().expand(settings().folder);
    if (!strip(folder).empty()) command.folder = context().files().resolve(folder);
    for (std::size_t row = 0; row < runs.size(); ++row) {
      if (!begin_row(context(), row, result)) continue;
      command.arguments = interpreter_of(text);
      command.arguments.push_back(script.path());
      command.arguments.insert(command.arguments.end(), runs[row].begin(), runs[row].end());
      result.exit_status = run_process(command, context(), [&](ProcessStream stream, std::string_view line) {
        if (stream == ProcessStream::Output) log.print(LogLevel::Basic, "(stdout) {}", line);
        if (stream == ProcessStream::Error) log.print(LogLevel::Error, "(stderr) {}", line);
      });
      if (result.exit_status != 0) fail(ErrorKind::Failure, "the script ended with status {}", result.exit_status);
    }
    result.success = true;
  }

  std::string script_text() const {
    if (settings().is_inline ? settings().script.empty() : settings().file.empty()) {
      fail(ErrorKind::Invalid, "no script is given");
    }
    if (settings().is_inline) return context().expand(settings().script);
    return context().files().read_all(context().files().resolve(context().expand(settings().file)), largest_script);
  }

  std::vector<TextRow> arguments_of_runs(const Result& result) const {
    std::vector<TextRow> rows;
    if (settings().per_row || settings().takes_rows) rows = result_texts(result, context().conventions());
    if (settings().per_row && settings().takes_rows) return rows;
    TextRow arguments;
    if (settings().takes_rows) {
      for (const TextRow& row : rows) {
        std::transform(row.begin(), row.end(), std::back_inserter(arguments), with_literal_quotes);
      }
    } else {
      for (const VarText& argument : settings().arguments) arguments.push_back(context().expand(argument));
    }
    rows.assign(settings().per_row ? rows.size() : 1, arguments);
    return rows;
  }

  std::vector<std::pair<std::string, std::string>> environment() const {
    const std::string withheld = context().variables().get("SHELL_STEP_ENVIRONMENT_VARIABLES_TO_IGNORE");
    const std::vector<std::string_view> names = split(withheld, ',');
    auto variables = context().variables().list();
    std::erase_if(variables, [&](const auto& variable) {
      if (std::find(names.begin(), names.end(), variable.first) != names.end()) return true;
      if (variable.first.size() + variable.second.size() > longest_variable) {
        fail(ErrorKind::Data,
             "the variable {} is too long for a script's environment; list it in "
             "SHELL_STEP_ENVIRONMENT_VARIABLES_TO_IGNORE",
             quote(variable.first));
      }
      return variable.first.find('=') != std::string::npos;
    });
    return variables;
  }
};

}
}

SAMOVAR_ENTRY("SHELL", samovar::Shell);
