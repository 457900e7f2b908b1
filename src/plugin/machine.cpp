#include "plugin/machine.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>
#include <vector>

namespace samovar {
namespace {

/// The folders of the process's cgroup and of its ancestors, whose limits all apply.
std::vector<std::string> cgroup_folders() {
  std::ifstream membership("/proc/self/cgroup");
  std::vector<std::string> folders{"/sys/fs/cgroup"};
  for (std::string line; std::getline(membership, line);) {
    if (!line.starts_with("0::/")) continue;
    for (std::string path = line.substr(3); path.size() > 1; path.erase(path.rfind('/'))) {
      folders.push_back(folders.front() + path);
    }
  }
  return folders;
}

}

std::size_t usable_memory() {
  auto bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGE_SIZE));
  for (const std::string& folder : cgroup_folders()) {
    for (const char* file : {"/memory.max", "/memory/memory.limit_in_bytes"}) {
      if (std::size_t limit = 0; std::ifstream(folder + file) >> limit) bytes = std::min(bytes, limit);
    }
  }
  return bytes;
}

std::size_t usable_cores() {
  cpu_set_t allowed{};
  std::size_t cores =
      sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
  for (const std::string& folder : cgroup_folders()) {
    std::size_t quota = 0;
    std::size_t period = 0;
    if (std::ifstream(folder + "/cpu.max") >> quota >> period) cores = std::min(cores, (quota + period - 1) / period);
  }
  return cores;
}

}
