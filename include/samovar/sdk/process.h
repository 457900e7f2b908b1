#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "samovar/sdk/context.h"

namespace SAMOVAR_API samovar {

struct Command {
  /// The program, which is looked for in PATH, and its arguments. No shell reads them.
  std::vector<std::string> arguments{};
  /// A resolved path; if empty, the folder from which relative paths start.
  std::string folder{};
  /// Set on top of this process's environment.
  std::vector<std::pair<std::string, std::string>> environment{};
};

enum class ProcessStream { Output, Error };

/// A line as the program wrote it, in no known encoding, without its end. One of more than 16 MiB comes in pieces.
using LineHandler = std::function<void(ProcessStream stream, std::string_view line)>;

/// Runs a program with no input, default signal handling and its own process group, and returns its exit status, or 128
/// plus the signal that ended it. Throws an Io error if it cannot be started. If the run stops or `on_line` throws, the
/// whole group gets SIGTERM, and SIGKILL at most a second later.
int run_process(const Command& command, Context& context, const LineHandler& on_line);

}
