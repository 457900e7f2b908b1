#pragma once

#include <map>
#include <optional>
#include <string>

#include "job/position.h"

namespace samovar {

/// The variables that a job has changed since it began. An unset value means that the variable was removed.
using VariableChanges = std::map<std::string, std::optional<std::string>>;

/// What a checkpoint file holds.
struct Checkpoint {
  std::string job_digest;      ///< Of the job's XML.
  std::string command_digest;  ///< Of its parameters and arguments.
  VariableChanges job_variables;
  VariableChanges engine_variables;
  /// Changed variables that are left out as secrets, with the entry that set each.
  std::map<std::string, std::size_t> withheld;
  Position position;
};

/// Replaces the file whole and durably. Only its owner can read it.
void write_checkpoint(const std::string& path, const Checkpoint& checkpoint);
/// Empty if there is no such file. Throws if it is damaged or of a later format.
std::optional<Checkpoint> read_checkpoint(const std::string& path);
void remove_checkpoint(const std::string& path);

}
