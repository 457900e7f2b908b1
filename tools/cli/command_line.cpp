#include "cli/command_line.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar::cli {
namespace {

using Words = std::vector<std::string>;

/// A word that may be an option: "-name", "/name" or "--name", perhaps with "=value" or ":value" attached.
struct OptionWord {
  std::string prefix;
  std::string name;
  std::optional<std::string> value;

  explicit OptionWord(std::string_view word) {
    word = strip(word);
    prefix = word.substr(0, word.starts_with("--") ? 2 : word.starts_with('-') || word.starts_with('/') ? 1 : 0);
    if (prefix.empty()) return;
    word.remove_prefix(prefix.size());
    name = word.substr(0, word.find_first_of("=: "));
    if (name.size() == word.size()) return;
    if (word[name.size()] == ' ') name += " ...";  // matches no option, and hides what may be a password
    value = word.substr(std::min(name.size() + 1, word.size()));
  }
};

class CommandLineParser {
 public:
  explicit CommandLineParser(const Program& program)
      : program_(program), app_(fmt::format("Runs a Kettle {}.", program.flow_kind), std::string(program.name)) {
    app_.set_help_flag("--help", "Print this help");
    app_.get_formatter()->column_width(28);
    app_.footer(
        "An option starts with -, -- or /, and its value follows =, : or a blank.\n"
        "Other words are the arguments that Get system info reads.");
    declare_run_options();
    declare_repository_options();
    declare_site_options();
    declare_hidden_options();
  }

  CommandLine parse(Words words) {
    std::erase(words, "");
    if (!words.empty() && words[0] == "-x") words.erase(words.begin());  // traces Kettle's shell scripts
    if (words.empty()) print_and_exit(app_.help(), exit_code::usage);
    Words rewritten = rewrite(words);
    std::reverse(rewritten.begin(), rewritten.end());
    try {
      app_.parse(rewritten);
    } catch (const CLI::CallForHelp&) {
      print_and_exit(app_.help(), exit_code::success);
    } catch (const CLI::ParseError& error) {
      throw Exit(exit_code::bad_command_line, error.what());
    }
    if (command_.version && words.size() == 1) {
      print_and_exit("Samovar version " SAMOVAR_VERSION "\n",
                     words[0] == "--version" ? exit_code::success : exit_code::version);
    }
    return command_;
  }

 private:
  [[noreturn]] static void print_and_exit(const std::string& text, int code) {
    std::fputs(text.c_str(), stdout);
    throw Exit(code);
  }

  /// Kettle's spellings to CLI11's. What is no option becomes an argument.
  Words rewrite(const Words& words) {
    Words rewritten;
    for (auto word = words.begin(); word != words.end(); ++word) {
      const OptionWord parts(*word);
      const CLI::Option* option = app_.get_option_no_throw("--" + parts.name);
      if (option == nullptr) {
        add_argument(*word, parts);
      } else if (option->get_items_expected_max() == 0) {
        if (!parts.value || is_yes(*parts.value)) rewritten.push_back("--" + parts.name);
      } else if (parts.value || word + 1 != words.end()) {
        rewritten.push_back("--" + parts.name);
        rewritten.push_back(parts.value ? *parts.value : *++word);
      } else {
        throw Exit(exit_code::bad_command_line, fmt::format("the option -{} needs a value", parts.name));
      }
    }
    return rewritten;
  }

  void add_argument(const std::string& word, const OptionWord& parts) {
    command_.arguments.push_back(word);
    const bool looks_like_option =  // neither a path nor a negative number does
        parts.prefix == "/" ? app_.get_option_no_throw("--" + lower_ascii(parts.name)) != nullptr
                            : !parts.name.empty() && std::isalpha(static_cast<unsigned char>(parts.name[0])) != 0;
    if (!looks_like_option) return;
    command_.warnings.push_back(
        fmt::format("{}{} is not an option, so it counts as an argument", parts.prefix, parts.name));
  }

  void add_parameter(std::string_view text) {
    const std::size_t equals = text.find('=');
    const std::string name(strip(text.substr(0, equals)));
    if (equals == std::string_view::npos || name.empty()) {
      throw Exit(exit_code::bad_command_line, "the option -param needs NAME=VALUE");
    }
    auto& parameters = command_.parameters;
    if (std::any_of(parameters.begin(), parameters.end(), [&](const auto& given) { return given.first == name; })) {
      command_.warnings.push_back(fmt::format("parameter {} is given twice; the first value counts", quote(name)));
    } else {
      parameters.emplace_back(name, text.substr(equals + 1));
    }
  }

  /// An option that may be repeated; `take` gets each value as it is.
  CLI::Option* each(const std::string& name, const std::string& value_name, const std::string& doc,
                    std::function<void(const std::string&)> take) {
    const CLI::callback_t take_all = [take = std::move(take)](const CLI::results_t& values) {
      std::for_each(values.begin(), values.end(), take);
      return true;
    };
    return app_.add_option("--" + name, take_all, doc)->type_name(value_name)->take_all();
  }
  /// The values of a repeated option are joined, as in Kettle.
  CLI::Option* text(const std::string& name, const std::string& value_name, std::string& member,
                    const std::string& doc = {}) {
    return each(name, value_name, doc, [&member](const std::string& value) { member += value; });
  }
  void list(const std::string& name, const std::string& value_name, Words& member, const std::string& doc) {
    each(name, value_name, doc, [&member](const std::string& value) { member.push_back(value); });
  }
  void flag(const std::string& name, bool& member, const std::string& doc) { app_.add_flag("--" + name, member, doc); }
  CLI::Option* count(const std::string& name, std::size_t& member, const std::string& doc, std::size_t most) {
    return app_.add_option("--" + name, member, doc)
        ->check(CLI::Range(std::size_t{1}, most).description(""))
        ->take_last();
  }

  void declare_run_options() {
    text("file", "FILE", command_.file, fmt::format("The {} file to run", program_.extension));
    each("param", "NAME=VALUE", "Set a parameter; repeatable", [this](const auto& text) { add_parameter(text); });
    flag("listparam", command_.list_parameters, "Print the parameters, and do not run");
    text("level", "LEVEL", command_.level, "Nothing, Error, Minimal, Basic, Detailed, Debug or Rowlevel");
    text("logfile", "FILE", command_.log_file, "Append the log to this file too");
    text("log-format", "FORMAT", command_.log_format, "text, or json for one object a line")
        ->check(CLI::IsMember({"text", "json"}).description(""));
    list("report", "FILE", command_.report_files, "Write a report of the run to this .html or .json file");
    count("timeout", command_.timeout_seconds, "Stop the run after this long, and exit with 124", 1'000'000'000)
        ->type_name("SECONDS");
    flag("version", command_.version, "Print the version");
    if (program_.runs_jobs()) {
      text("checkpoint", "FILE", command_.checkpoint_file, "Record progress in this file, and resume from it");
      text("lock", "FILE", command_.lock_file, "Exit with 75 if another run holds a lock on this file");
      return;
    }
    flag("safemode", command_.safe_mode, "Fail a step whose inputs differ in their fields");
    flag("metrics", command_.metrics, "Log how long each step copy ran");
    text("capture", "FILE", command_.capture_file, "Write the rows of every step to this file, as JSON");
  }

  void declare_repository_options() {
    const bool jobs = program_.runs_jobs();
    app_.option_defaults()->group("File repositories");
    text("rep", "NAME", command_.repository, "A repository in repositories.xml");
    text("dir", "FOLDER", command_.directory, "A folder of the repository; by default its root");
    text(jobs ? "job" : "trans", "NAME", command_.flow_name, fmt::format("The {} to run", program_.flow_kind));
    flag("norep", command_.no_repository, "Use no repository");
    flag("listrep", command_.list_repositories, "Print the repositories");
    flag("listdir", command_.list_directories, "Print the folders in the folder");
    flag(jobs ? "listjobs" : "listtrans", command_.list_flows,
         fmt::format("Print the {}s in the folder", program_.flow_kind));
    if (!jobs) text("exprep", "FILE", command_.export_file, "Write all flows below the folder to one XML file");
    if (jobs)
      text("export", "FILE", command_.export_zip, "Write the job and the flows that it links to into a zip file");
  }

  void declare_site_options() {
    app_.option_defaults()->group("Site");
    app_.add_option("--base-dir", command_.base_directory, "Stands in for Kettle's installation folder")
        ->type_name("FOLDER")
        ->envname("SAMOVAR_BASE_DIR")
        ->take_last();
    list("map-path", "FROM=TO", command_.path_maps, R"(Re-point a path, as in 'C:\data=/srv/data'; repeatable)");
    list("plugin-dir", "FOLDER", command_.plugin_directories, "Look for plugins here too; repeatable");
    count("memory", command_.memory, "The memory budget, such as 256M or 4G", std::size_t{1} << 60)
        ->transform(CLI::AsSizeValue(false).description(""))
        ->type_name("SIZE")
        ->envname("SAMOVAR_MEMORY");
    count("batch-rows", command_.batch_rows, "The most rows in a batch", 1'000'000)
        ->type_name("N")
        ->envname("SAMOVAR_BATCH_ROWS");
  }

  void declare_hidden_options() {
    app_.option_defaults()->group("");
    text("log", "FILE", command_.old_log_file);
    text("initialDir", "FOLDER", command_.initial_directory);
    text("maxloglines", "N", command_.max_log_lines);
    text("maxlogtimeout", "N", command_.max_log_timeout);
    // A file repository accepts any login, and the others matter only to a Java program that calls Kettle.
    for (const char* name : {"user", "pass", "trustuser", "uuid", "stepname", "copynum", "custom"}) {
      each(name, {}, {}, [](const std::string& /*value*/) {});
    }
    for (const char* name : {"jarfile", "zip"}) {
      each(name, {}, {}, [name](const std::string& value) {
        if (!value.empty())
          throw Exit(exit_code::bad_command_line, fmt::format("the option -{} is not supported", name));
      });
    }
  }

  const Program& program_;
  CommandLine command_;
  CLI::App app_;
};

}

CommandLine parse_command_line(const Program& program, std::vector<std::string> words) {
  return CommandLineParser(program).parse(std::move(words));
}

}
