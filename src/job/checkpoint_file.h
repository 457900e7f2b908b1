#pragma once

#include <optional>
#include <string>

#include "job/position.h"

namespace samovar {

/// Replaces the file whole and durably. Only its owner can read it.
void write_checkpoint(const std::string& path, Checkpoint checkpoint);
/// Empty if there is no such file. Throws if it is damaged or of a later format.
std::optional<Checkpoint> read_checkpoint(const std::string& path);
void remove_checkpoint(const std::string& path);

}
