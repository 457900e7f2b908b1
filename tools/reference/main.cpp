// step_reference [--check] DOCS writes the pages in DOCS/steps and DOCS/entries, or with --check fails if they are
// stale.

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "pages.h"
#include "samovar/engine.h"
#include "samovar/error.h"
#include "samovar/site.h"

namespace samovar::reference {
namespace {

namespace fs = std::filesystem;

/// The names of the files that are missing, differ, or are no longer among the pages.
std::vector<std::string> stale_files(const fs::path& folder, const Pages& pages) {
  std::vector<std::string> names;
  for (const auto& [name, text] : pages) {
    const auto file = read_configuration(folder / name);
    if (!file || file->bytes != text) names.push_back(name);
  }
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, missing)) {
    const fs::path& file = entry.path();
    if (file.extension() == ".md" && !pages.contains(file.filename())) names.push_back(file.filename());
  }
  return names;
}

void write_page(const fs::path& file, const std::string& text) {
  fs::create_directories(file.parent_path());
  if (!(std::ofstream(file) << text << std::flush)) fail_with_errno("cannot write " + file.string());
}

/// Returns whether the folder is up to date afterwards.
bool update(const fs::path& folder, const Pages& pages, bool check) {
  const std::vector<std::string> stale = stale_files(folder, pages);
  for (const std::string& name : stale) {
    if (check) {
      fmt::print("{} is stale: build the target \"reference\"\n", (folder / name).string());
    } else if (pages.contains(name)) {
      write_page(folder / name, pages.at(name));
    } else {
      fs::remove(folder / name);
    }
  }
  return !check || stale.empty();
}

int run(const fs::path& docs, bool check) {
  unsetenv("SAMOVAR_PLUGIN_PATH");  // the pages are of the built-in types
  Engine engine;
  const bool has_steps = update(docs / "steps", step_pages(engine.registry()), check);
  const bool has_entries = update(docs / "entries", entry_pages(engine.registry()), check);
  return has_steps && has_entries ? EXIT_SUCCESS : EXIT_FAILURE;
}

}
}

int main(int argc, char** argv) try {
  const bool check = argc > 1 && std::string_view(argv[1]) == "--check";
  if (argc != (check ? 3 : 2)) throw std::invalid_argument("usage: step_reference [--check] DOCS");
  return samovar::reference::run(argv[argc - 1], check);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return EXIT_FAILURE;
}
