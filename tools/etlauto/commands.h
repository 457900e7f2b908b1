#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "automation/operations.h"

namespace samovar::etlauto {

/// What was given on the command line; each command reads its own part.
struct Given {
  std::string job, date, from, to, file, status, user, role, name;
  std::int64_t number = 0;
  int days = 365;
  bool downstream = false, dry_run = false, all = false, from_stdin = false;
};

struct Command {
  const char* name;
  /// Its arguments and options, by the names that main.cpp knows. One in brackets may be left out.
  std::vector<std::string_view> words;
  const char* help;
  /// Throws to fail.
  void (*run)(const Given& given);
};

std::vector<Command> commands();

/// The site that the environment names.
automation::Operations site();
/// Whoever runs the program.
automation::Actor user();
/// In aligned columns.
void print(automation::Table table);

/// Runs the server until a signal.
void serve(const Given& given);

}
