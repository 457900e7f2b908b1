#pragma once

#include <string>
#include <vector>

#include "connection/connection.h"

namespace samovar::database {

/// The rows that statements touched, told apart by each statement's first word.
struct ScriptCounts {
  std::int64_t updated = 0;
  std::int64_t inserted = 0;
  std::int64_t deleted = 0;
  std::int64_t read = 0;

  void add(std::string_view first_word, std::int64_t rows);
};

/// Runs the statements of a script one by one, or with `in_one_piece` sends it as it is. The first failure throws.
ScriptCounts run_script(Connection& connection, const std::string& script, bool in_one_piece);

/// A script file in the default encoding, without a byte-order mark.
std::string read_script(Context& context, const std::string& name);

}
