#include <CLI/CLI.hpp>
#include <cstdio>

#include "cli/process.h"
#include "commands.h"

namespace samovar::cli {
namespace {

constexpr int cannot_answer = 2;

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "Samovar " SAMOVAR_VERSION);
    app_.require_subcommand(1);
    add_check();
    add_preview();
    add_test();
    add_small_commands();
  }

  int run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? 0 : cannot_answer;
    }
    return code_;
  }

 private:
  CLI::App& add(const std::string& name, const std::string& summary, const std::function<int()>& action) {
    return *app_.add_subcommand(name, summary)->callback([this, action] { code_ = action(); });
  }

  static void add_list(CLI::App& command, const std::string& name, std::vector<std::string>& values,
                       const std::string& type, const std::string& help) {
    command.add_option(name, values, help)->type_name(type)->allow_extra_args(false);
  }

  void add_site_options(CLI::App& command) {
    add_list(command, "--map-path", site_.path_maps, "FROM=TO", "Re-point a drive or UNC path");
    add_list(command, "--plugin-dir", site_.plugin_directories, "FOLDER", "Also look for plugins there");
  }

  void add_run_options(CLI::App& command) {
    add_site_options(command);
    add_list(command, "--param", site_.parameters, "NAME=VALUE", "Set a parameter or variable");
    command.add_option("--base-dir", site_.base_directory, "Where relative paths start")->envname("SAMOVAR_BASE_DIR");
  }

  void add_check() {
    CLI::App& command =
        add("check", "Find what would stop files from running", [this] { return check(check_, site_); });
    command.add_option("PATH", check_.paths, "Files, or folders of .ktr and .kjb files")->required();
    command.add_flag("--json", check_.as_json, "Print one JSON object a file");
    command.add_flag("--errors-only", check_.errors_only, "Leave out the warnings");
    add_run_options(command);
  }

  void add_preview() {
    CLI::App& command = add("preview", "Print the first rows of a step", [this] { return preview(preview_, site_); });
    command.add_option("FILE", preview_.file, "A transformation")->required();
    command.add_option("--step", preview_.step, "The step's name")->required();
    command.add_option("--rows", preview_.rows, "How many rows")->check(CLI::Range(1, 100'000))->capture_default_str();
    command.add_flag("--allow-writes", preview_.allows_writes, "Also run steps that write");
    add_run_options(command);
  }

  void add_test() {
    CLI::App& command = add("test", "Run flow tests", [this] { return test(test_, site_); });
    command.add_option("FOLDER", test_.folder, "A test, or a folder of tests")->required();
    command.add_flag("--record", test_.records, "Save the results as the expected ones");
    command.add_option("--junit", test_.junit_file, "Write the verdicts to this file as JUnit XML");
    add_site_options(command);
  }

  void add_small_commands() {
    add("show", "Print a flow's graph as SVG", [this] { return show(subject_); })
        .add_option("FILE", subject_, "A transformation or job")
        ->required();

    CLI::App& list = add("steps", "List the step and job entry types, or the options of one",
                         [this] { return steps(subject_, site_); });
    list.add_option("TYPE", subject_, "An id, or a name as in Spoon");
    add_list(list, "--plugin-dir", site_.plugin_directories, "FOLDER", "Also look for plugins there");

    app_.add_subcommand("encr", "Obfuscate a password, as Kettle's encr.sh does");

    CLI::App& split = add("import", "Split a repository's XML export into a file repository",
                          [this] { return import_repository(import_); });
    split.add_option("FILE", import_.file, "The export")->required();
    split.add_option("FOLDER", import_.folder, "The repository's base directory")->required();
    split.add_flag("--overwrite", import_.overwrites, "Replace files that exist");
  }

  CLI::App app_{"Tools for Kettle files. pan and kitchen run them.", "samovar"};
  int code_ = 0;
  SiteOptions site_;
  CheckOptions check_;
  PreviewOptions preview_;
  TestOptions test_;
  ImportOptions import_;
  std::string subject_;
};

int run(int argc, char** argv) {
  prepare_process();
  const bool is_encr = argc > 1 && std::string_view(argv[1]) == "encr";
  const int code = is_encr ? encr({argv + 2, argv + argc}) : CommandLine().run(argc, argv);
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throw std::runtime_error("cannot write the output");
  return code;
}

}
}

int main(int argc, char** argv) try { return samovar::cli::run(argc, argv); } catch (const std::exception& error) {
  std::fprintf(stderr, "samovar: %s\n", error.what());
  return samovar::cli::cannot_answer;
}
