#include "samovar/engine.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "plugin/machine.h"
#include "samovar/registry.h"
#include "samovar/sdk/strings.h"
#include "samovar/sdk/tasks.h"

namespace samovar {
namespace {

namespace fs = std::filesystem;

/// The folder "samovar" beside this library, in a build tree and in an installed one alike.
std::string installed_plugins() {
  Dl_info library{};
  dladdr(reinterpret_cast<const void*>(&installed_plugins), &library);
  return fs::path(library.dli_fname).parent_path() / "samovar";
}

EngineOptions with_defaults(EngineOptions options) {
  constexpr std::size_t largest_batch = std::size_t{1} << 20;
  if (options.memory == 0) options.memory = usable_memory() / 4;
  options.batch_rows = std::clamp<std::size_t>(options.batch_rows, 1, largest_batch);
  options.base_directory = options.base_directory.empty() ? fs::current_path() : fs::absolute(options.base_directory);

  std::vector<std::string> directories{installed_plugins()};
  const char* search_path = std::getenv("SAMOVAR_PLUGIN_PATH");
  for (const std::string_view directory : split(search_path != nullptr ? search_path : "", ':')) {
    // Unlike in PATH, an empty part does not mean the working directory.
    if (!directory.empty()) directories.emplace_back(directory);
  }
  options.plugin_directories.insert(options.plugin_directories.begin(), directories.begin(), directories.end());
  return options;
}

}

struct Engine::State {
  explicit State(EngineOptions given)
      : options(with_defaults(std::move(given))),
        registry(options.plugin_directories, Log(options.log_sink, options.log_level, "Samovar")),
        pool(usable_cores()) {}

  EngineOptions options;
  Registry registry;
  TaskPool pool;
};

Engine::Engine(EngineOptions options) : state_(std::make_unique<State>(std::move(options))) {}
Engine::~Engine() = default;

const EngineOptions& Engine::options() const { return state_->options; }
Variables& Engine::variables() { return state_->options.variables; }
Registry& Engine::registry() { return state_->registry; }
TaskPool& Engine::pool() { return state_->pool; }

}
