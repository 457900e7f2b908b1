#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "samovar/log.h"
#include "samovar/variables.h"

namespace SAMOVAR_API samovar {

class Registry;
class TaskPool;

struct EngineOptions {
  /// Kettle's JVM-wide variables, which every run starts from. `site_variables` gives those that pan uses.
  Variables variables{};
  /// Searched after the installed plugins and those of SAMOVAR_PLUGIN_PATH.
  std::vector<std::string> plugin_directories{};
  /// Where relative paths start; empty for the working directory.
  std::string base_directory{};
  /// Rules of the form `C:\data=/srv/data`, tried before those of the variable SAMOVAR_MAP_PATH.
  std::vector<std::string> path_maps{};
  /// The memory budget of each run in bytes; 0 for a share of the cgroup's or machine's limit.
  std::size_t memory = 0;
  /// The most rows in a batch. Results do not depend on it.
  std::size_t batch_rows = 4096;
  /// Without a sink nothing is logged.
  std::shared_ptr<LogSink> log_sink{};
  LogLevel log_level = LogLevel::Basic;
};

/// What runs share: plugins, worker threads and the JVM-wide variables. It must outlive its runs, and may be used from
/// any thread.
class Engine {
 public:
  explicit Engine(EngineOptions options = {});
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  /// With the defaults filled in.
  const EngineOptions& options() const;
  Variables& variables();
  Registry& registry();
  TaskPool& pool();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}
